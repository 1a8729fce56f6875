//! How boxes and tiles look in the editor and with Visible Collision Shapes, and how a click finds a box.

use godot::classes::node::InternalMode;
use godot::classes::{EditorInterface, Polygon2D};
use godot::prelude::*;
use impetus_gameplay::pixel::{Axis, Figure, Point, Rect};

use super::presence::corners;

pub const SOLID_COLOUR: Color = Color::from_rgba(0.0, 0.6, 0.7, 0.4);

/// Pixels: the height of a one-way arrow, and the least distance between two.
const ARROW: [real; 2] = [7.0, 16.0];
const MAX_ARROWS: i64 = 64;
const TARGET: &str = "_ClickTarget";

/// Lets a node draw in global coordinates: on whole pixels, and neither rotated nor scaled.
pub fn draw_globally(node: &mut Node2D, draw: impl FnOnce(&mut Node2D)) {
    let global = node.get_global_transform();
    if global.determinant() != 0.0 {
        node.draw_set_transform_matrix(global.affine_inverse());
        draw(node);
        node.draw_set_transform_matrix(Transform2D::IDENTITY);
    }
}

pub fn draw_figure(node: &mut Node2D, figure: &Figure, one_way: bool, colour: Color) {
    let (mut points, outline) = (corners(figure), colour.with_alpha((colour.a * 2.5).min(1.0)));
    if figure.rect.is_empty() {
        return;
    }
    // Far out, rounding can leave a polygon that Godot refuses to cut up. It takes these as they are.
    for pair in points[1..].windows(2) {
        let triangle = PackedVector2Array::from([points[0], pair[0], pair[1]]);
        node.draw_primitive(&triangle, &PackedColorArray::from([colour]), &PackedVector2Array::new());
    }
    points.push(points[0]);
    node.draw_polyline(&PackedVector2Array::from(points.as_slice()), outline);

    // Arrows land on its top, where the colour of a thin ledge cannot hide them.
    let (rect, height) = (figure.rect, ARROW[0]);
    let count = if one_way { (rect.size().x / ARROW[1] as i64).clamp(1, MAX_ARROWS) } else { 0 };
    for index in 0..count {
        let x = rect.min.x + rect.size().x * (2 * index + 1) / (2 * count);
        let column = Rect::new(Point::new(x, rect.min.y - 1), Point::ONE);
        let depth = figure.gap(column, Axis::Y, 1).unwrap_or(0);
        let tip = Vector2::new(x as real, (rect.min.y + depth) as real);
        let ends =
            [Vector2::new(0.0, -height), Vector2::new(-0.4, -0.4) * height, Vector2::new(0.4, -0.4) * height];
        let lines: PackedVector2Array = ends.into_iter().flat_map(|end| [tip, tip + end]).collect();
        for (colour, width) in [(Color::BLACK.with_alpha(0.6), 2.0), (Color::from_rgb(1.0, 0.9, 0.4), 1.0)] {
            node.draw_multiline_ex(&lines, colour).width(width).done();
        }
    }
}

/// The editor asks no extension what is under the pointer. But a click on a node of a sub-scene selects that node's
/// owner, so the box owns an unseen polygon. That hangs from a node without an owner, and so is never saved.
pub fn make_clickable(node: &mut Gd<Node2D>, figure: &Figure) {
    let root = EditorInterface::singleton().get_edited_scene_root();
    let global = node.get_global_transform();
    if !root.is_some_and(|root| root.is_ancestor_of(&*node)) || global.determinant() == 0.0 {
        return;
    }
    let known = node.try_get_node_as::<Polygon2D>(&format!("{TARGET}/{TARGET}"));
    let mut target = known.unwrap_or_else(|| {
        let (mut holder, mut target) = (Node2D::new_alloc(), Polygon2D::new_alloc());
        holder.set("name", &TARGET.to_variant());
        target.set("name", &TARGET.to_variant());
        target.set_color(Color::TRANSPARENT_WHITE);
        holder.add_child(&target);
        node.add_child_ex(&holder).internal(InternalMode::FRONT).done();
        target.set_owner(&*node);
        target
    });
    let points = corners(figure).into_iter().filter(|_| !figure.rect.is_empty());
    target
        .set_polygon(&points.map(|corner| global.affine_inverse() * corner).collect::<PackedVector2Array>());
}
