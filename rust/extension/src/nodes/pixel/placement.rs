//! Between Godot's transforms and whole pixels.

use godot::classes::CanvasItem;
use godot::prelude::*;
use impetus_gameplay::pixel::{Point, Rect, nearest_pixel};
use impetus_geometry::{D2, WorldPoint};

use crate::bridge::Bridge;
use crate::nodes::support::require;
use crate::report::{ApiError, Result};

/// How far a node's axes may be from the world's, in sum. Turns that cancel out leave some rounding.
const UPRIGHT_TOLERANCE: real = 1e-4;

pub fn point(vector: Vector2i) -> Point {
    Point::new(vector.x.into(), vector.y.into())
}

/// Saturates.
pub fn vector(point: Point) -> Vector2i {
    let Point { x, y } = point.map(|at| at.clamp(i32::MIN.into(), i32::MAX.into()));
    Vector2i::new(x as i32, y as i32)
}

pub fn rect(rect: Rect2i) -> Rect {
    Rect::new(point(rect.position), point(rect.size))
}

pub fn saturated(rect: Rect) -> Rect2i {
    Rect2i::new(vector(rect.min), vector(rect.size()))
}

pub fn pixel(position: Vector2) -> Result<Point> {
    nearest_pixel(WorldPoint::<D2>::import(position))
        .ok_or_else(|| ApiError::new("its position is not finite"))
}

pub fn position_of(pixel: Point) -> Vector2 {
    Vector2::new(pixel.x as real, pixel.y as real)
}

pub fn upright(global: Transform2D) -> Result {
    let tilt = (global.a - Vector2::RIGHT).length() + (global.b - Vector2::DOWN).length();
    require(
        tilt < UPRIGHT_TOLERANCE,
        "it is rotated or scaled, by itself or by a parent, and pixel boxes ignore both",
    )
}

/// The item whose transform a node's is relative to, unless the node is top-level.
pub fn parent_item(node: &Node2D) -> Option<Gd<CanvasItem>> {
    node.get_parent()?.try_cast().ok()
}

/// The `position` that puts a node on the global pixel `goal`. It keeps its fraction of a pixel if it can.
pub fn position_for(node: &Node2D, parent: Option<&Gd<CanvasItem>>, goal: Point) -> Result<Vector2> {
    let parent = parent.filter(|_| !node.is_set_as_top_level());
    let frame = parent.map_or(Transform2D::IDENTITY, |parent| parent.get_global_transform());
    require(frame.determinant() != 0.0, "its parent has a scale of zero")?;
    let (position, to_local) = (node.get_position(), frame.affine_inverse());
    let offset = goal - pixel(frame * position)?;
    let moved = position + to_local.basis_xform(position_of(offset));
    if pixel(frame * moved)? == goal {
        return Ok(moved);
    }
    // Far out, not every pixel has a float. Stopping short keeps an actor out of the wall that it hit.
    let [x, y] = [(goal.x, offset.x), (goal.y, offset.y)].map(|(goal, offset)| {
        let nearest = goal as real;
        match ((nearest as i64 - goal).signum(), offset.signum()) {
            (1, 1) => nearest.next_down(),
            (-1, -1) => nearest.next_up(),
            _ => nearest,
        }
    });
    Ok(to_local * Vector2::new(x, y))
}
