//! The members and the help of `PixelHitbox2D` and its two subclasses.

use std::sync::LazyLock;

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use impetus_gameplay::pixel::{Axis, BoxKind, Rect, Slope};

use super::carrying;
use super::hitbox::{self, edit, read};
use super::motion::{self, Distance};
use super::placement::vector;
use super::stage::IS_RIDING;
use crate::bridge::Bridge;
use crate::dispatch::class_registration::{
    Declaration, Hooks, Key, Parameter, Property, Signature, ValueType,
};
use crate::nodes::support::{instance, require};
use crate::report::{ApiError, Result};

/// Parents first.
pub static CLASSES: LazyLock<[Declaration; 3]> = LazyLock::new(|| [hitbox(), actor(), solid()]);

const HITBOX: &str = "PixelHitbox2D";
const BOOL: Option<ValueType> = Some(ValueType::Value(VariantType::BOOL));
const SOLID: Parameter = Parameter { name: "solid", kind: ValueType::Object("PixelSolid2D"), default: None };
const OFFSET: Parameter = value("offset", VariantType::VECTOR2I);
const OPTIONAL_OFFSET: Parameter = Parameter { default: Some(|| Vector2i::ZERO.to_variant()), ..OFFSET };
const ON_COLLIDE: Parameter = Parameter {
    default: Some(|| Callable::invalid().to_variant()),
    ..value("on_collide", VariantType::CALLABLE)
};

const NODE: ValueType = ValueType::Object("Node2D");
const CELL: Option<ValueType> = Some(ValueType::Value(VariantType::VECTOR2I));
/// Pixels that an actor may slide aside for each one that it moves.
const MAX_SIDESTEP: i64 = 256;
const SLOPES: [Slope; 3] = [Slope::None, Slope::RisesRight, Slope::RisesLeft];

fn sidestep(pixels: i64) -> Result {
    require((0..=MAX_SIDESTEP).contains(&pixels), "the value is not within 0 to 256")
}

const fn value(name: &'static str, kind: VariantType) -> Parameter {
    Parameter { name, kind: ValueType::Value(kind), default: None }
}

fn signature(
    name: &str,
    parameters: &[Parameter],
    result: Option<ValueType>,
    help: &'static str,
) -> Signature {
    Signature { name: name.into(), parameters: parameters.into(), result, help }
}

fn exported(name: &'static str, kind: VariantType, help: &'static str) -> Property {
    Property { name, kind, hint: PropertyHint::NONE, hint_text: "", usage: PropertyUsageFlags::DEFAULT, help }
}

/// Neither saved nor shown in the inspector.
fn transient(name: &'static str, kind: VariantType, help: &'static str) -> Property {
    Property { usage: PropertyUsageFlags::NONE, ..exported(name, kind, help) }
}

fn layers(name: &'static str, help: &'static str) -> Property {
    Property { hint: PropertyHint::LAYERS_2D_PHYSICS, ..exported(name, VariantType::INT, help) }
}

fn hooks(created: fn(Gd<Node2D>)) -> Hooks {
    Hooks { created, notified: hitbox::notify, warnings: hitbox::warnings, freed: hitbox::free }
}

fn hitbox() -> Declaration {
    let help = "A box on whole pixels: a trigger or a hurtbox, and the base of actors and solids.\n\n\
        It meets the boxes in the same [World2D] that its [member collision_mask] scans, whichever physics engine \
        is selected. Touching is not overlapping, so a box of 16 pixels fits a gap of 16.\n\n\
        The global position is rounded, halves up. Rotation and scale are ignored. Any change is seen by the next call, \
        and is legal inside a callback. Positions are exact to ±16,777,216 pixels, and moves end at ±2³⁰.\n\n\
        Moves and [method get_overlapping] work on the main thread only, but boxes can be made and loaded on any. Never \
        call [code]set_notify_local_transform(false)[/code] on a box, since that is how its moves are noticed.\n\n\
        [codeblock]\nfunc _ready() -> void:\n    entered.connect(func(_other: Node2D) -> void: queue_free())\n[/codeblock]";
    let mut class =
        Declaration::new(HITBOX, "Node2D", help, hooks(|node| hitbox::create(node, BoxKind::Hitbox)));

    let help = "The box's offset from the node, and its size, which may not be negative.";
    let rect = Property { hint_text: "suffix:px", ..exported("rect", VariantType::RECT2I, help) };
    class.property(rect, |key| read(key, |it| it.rect), hitbox::set_rect);
    class.property(
        exported(
            "debug_color",
            VariantType::COLOR,
            "Its colour in the editor, and with Visible Collision Shapes.",
        ),
        |key| read(key, |it| it.debug_color),
        |key, colour| edit(key, |it| it.debug_color = colour),
    );
    class.property(
        exported(
            "enabled",
            VariantType::BOOL,
            "If [code]false[/code], it meets nothing and nothing meets it.",
        ),
        |key| read(key, |it| it.enabled),
        |key, enabled| edit(key, |it| it.enabled = enabled),
    );
    class.property(
        layers("collision_layer", "The layers that it is on."),
        |key| read(key, |it| i64::from(it.layer)),
        |key, layer| edit(key, |it| it.layer = layer as u32),
    );
    class.property(
        layers(
            "collision_mask",
            "The layers that it scans. Only solids on these block, push or carry an actor.",
        ),
        |key| read(key, |it| i64::from(it.mask)),
        |key, mask| edit(key, |it| it.mask = mask as u32),
    );
    class.property(
        layers(
            "physics_layer",
            "The layers of Godot's physics on which areas and rays see this box, as a body.",
        ),
        |key| read(key, |it| i64::from(it.physics_layer)),
        |key, layer| edit(key, |it| it.physics_layer = layer as u32),
    );
    let mut side = |name, help, of: fn(Rect) -> i64| {
        let get = move |key| hitbox::figure(key).map(|figure| of(figure.rect));
        class.read_only(transient(name, VariantType::INT, help), get);
    };
    side("left", "The global x of its first column of pixels. Read-only.", |rect| rect.min.x);
    side("right", "The global x just past its last column of pixels. Read-only.", |rect| rect.max.x);
    side("top", "The global y of its first row of pixels. Read-only.", |rect| rect.min.y);
    side("bottom", "The global y just below its last row of pixels. Read-only.", |rect| rect.max.y);

    let help = "Returns [member rect], moved to the node's rounded global position.";
    let result = Some(ValueType::Value(VariantType::RECT2I));
    class.method(signature("get_global_rect", &[], result, help), |key, _| hitbox::global_rect(key));

    let help = "Returns whether this box, moved by [param offset], overlaps [param other]. Only geometry counts: \
        layers, worlds and [member enabled] don't.";
    let other = Parameter { name: "other", kind: ValueType::Object(HITBOX), default: None };
    class.method(signature("intersects", &[other, OPTIONAL_OFFSET], BOOL, help), |key, given| {
        hitbox::intersects(key, Key::of_argument(&given[0]), given[1].to())
    });

    let help = "Returns the hitboxes, actors and solids that this box scans and would overlap if moved by \
        [param offset], in the order in which they entered the tree. Tiles are not listed.";
    class.method(
        signature("get_overlapping", &[OPTIONAL_OFFSET], Some(ValueType::ArrayOf(HITBOX)), help),
        |key, given| hitbox::overlapping(key, given[0].to()),
    );

    let help = "Returns the cells of [param tiles] that this box would overlap if moved by [param offset], row by row. \
        Only geometry counts, so the tiles may be spikes or water on a layer that it does not scan.";
    let tiles = Parameter { name: "tiles", kind: ValueType::Object("PixelTileSolid2D"), default: None };
    class.method(
        signature("get_overlapping_cells", &[tiles, OPTIONAL_OFFSET], Some(ValueType::Cells), help),
        |key, given| hitbox::overlapping_cells(key, Key::of_argument(&given[0]), given[1].to()),
    );

    let other = [Parameter { name: "other", kind: NODE, default: None }];
    let help = "Emitted when it begins to overlap a box or a [PixelTileSolid2D] that it scans, even if one move goes \
        right through. A move emits it at once, in the order of its way, also for riders and child boxes. Any other \
        change emits it before the next physics tick. All the tiles of one layer count as one thing.\n\n\
        Only boxes with a connection track overlaps. Godot gives no notice of one, so a box is asked when it has \
        entered the tree and then once a tick; of the solids, 64 in each tick. Connect a solid's signals as it is made.";
    class.signals.push(signature("entered", &other, None, help));
    let help = "Emitted when an overlap ends, also because either node leaves the tree. As in \
        [signal Area2D.body_exited], remove nodes with [method Node.queue_free] here: Godot allows no other way just then.";
    class.signals.push(signature("exited", &other, None, help));
    class
}

fn add_remainder(class: &mut Declaration) {
    let help = "The part of a pixel that earlier moves have left over. A rollback restores this and \
        [member Node2D.position].";
    let remainder = transient("remainder", VariantType::VECTOR2, help);
    class.property(remainder, |key| read(key, |it| it.remainder.export()), motion::set_remainder);
}

fn actor() -> Declaration {
    let help = "A box that moves by whole pixels, one axis at a time, and stops at solids.\n\n\
        [PixelSolid2D] nodes and the tiles of a [PixelTileSolid2D] block it, and so do actors that are [member solid]. A move gives \
        the same result as stepping pixel by pixel, at any speed. A solid that it already overlaps doesn't block it.\n\n\
        [codeblock]\nvar velocity := Vector2.ZERO\nfunc _physics_process(delta: float) -> void:\n    velocity.y += 900.0 * delta\n    \
        move_x(velocity.x * delta)\n    if move_y(velocity.y * delta):\n        velocity.y = 0.0\n[/codeblock]";
    let mut class =
        Declaration::new("PixelActor2D", HITBOX, help, hooks(|node| hitbox::create(node, BoxKind::Actor)));
    add_actor_properties(&mut class);
    add_remainder(&mut class);
    add_floor_methods(&mut class);

    for (axis, name) in [(Axis::X, "x"), (Axis::Y, "y")] {
        let help = "Adds [param pixels] to this axis of [member remainder], and moves by the sum, rounded half to \
            even. If a solid blocks it, zeroes that remainder, calls [param on_collide] with no arguments, and \
            returns [code]true[/code].";
        let parameters = [value("pixels", VariantType::FLOAT), ON_COLLIDE];
        class.method(signature(&format!("move_{name}"), &parameters, BOOL, help), move |key, given| {
            motion::move_actor(key, axis, Distance::Fractional(given[0].to()), &given[1].to())
        });

        let help = "Moves by whole [param pixels]. If a solid blocks it, zeroes this axis of [member remainder], \
            calls [param on_collide] with no arguments, and returns [code]true[/code].";
        let parameters = [value("pixels", VariantType::INT), ON_COLLIDE];
        class.method(signature(&format!("move_{name}_exact"), &parameters, BOOL, help), move |key, given| {
            motion::move_actor(key, axis, Distance::Exact(given[0].to()), &given[1].to())
        });

        let help = "Sets this axis of [member remainder] to zero.";
        class.method(signature(&format!("zero_remainder_{name}"), &[], None, help), move |key, _| {
            motion::zero_remainder(key, axis)
        });
    }

    let help = "Returns whether it would overlap a solid or a tile if it were [param offset] away. One-way solids \
        count only for a downward offset that starts at or above their top.";
    class.method(signature("collides_at", &[OFFSET], BOOL, help), |key, given| {
        motion::collider_at(key, given[0].to()).map(|it| it.is_some())
    });

    let help = "Returns [method collides_at] for one pixel down, as things are now.";
    class.method(signature("is_on_floor", &[], BOOL, help), |key, _| {
        motion::collider_at(key, Vector2i::DOWN).map(|it| it.is_some())
    });

    let help = "If it stands on one-way solids and on no others, moves one pixel down and returns [code]true[/code].";
    class.method(signature("drop_through", &[], BOOL, help), |key, _| motion::drop_through(key));

    let help = "Returns whether its bottom rests on the top of [param solid]. Only geometry counts.";
    class.method(signature("is_standing_on", &[SOLID], BOOL, help), |key, given| {
        motion::is_standing_on(key, Key::of_argument(&given[0]))
    });

    let help = "Returns the solid, solid actor or [PixelTileSolid2D] that last blocked it, or [code]null[/code] if \
        there was none or that has been freed. Of several, it is the one met along the most pixels.";
    class.method(signature("get_last_collider", &[], Some(ValueType::Object("Node2D")), help), |key, _| {
        read(key, |it| it.last_collider.and_then(|collider| instance::<Node2D>(collider.owner)))
    });

    let help =
        "Returns the cell of the tile that last blocked it, or zero if the last collider was not a tile.";
    class.method(
        signature("get_last_cell", &[], Some(ValueType::Value(VariantType::VECTOR2I)), help),
        |key, _| {
            let cell = read(key, |it| it.last_collider.and_then(|collider| collider.cell))?;
            Ok(cell.map_or(Vector2i::ZERO, vector))
        },
    );

    let help = "Override it to choose which solids carry this actor, such as a wall that it holds on to. Each solid \
        that it scans calls this before it moves. The default is [method is_standing_on].";
    class.virtuals.push(signature(IS_RIDING, &[SOLID], BOOL, help));

    let help = "Emitted when [param solid] has pushed this actor against another solid. By then [param solid] has \
        made its whole move, and the actor has stayed where it was blocked. It may also be a solid actor or a [PixelTileSolid2D].";
    class.signals.push(signature("squished", &[Parameter { kind: NODE, ..SOLID }], None, help));
    class
}

fn add_actor_properties(class: &mut Declaration) {
    let help = "Pixels up or down that it follows the ground for each pixel across. 1 is 45°, and 0 follows no slope. \
        It is at most 256. The actor also takes any step that is this low, and walks up onto a one-way slope from its \
        foot. It stands on a slope with one corner of its box.";
    class.property(
        Property {
            hint: PropertyHint::RANGE,
            hint_text: "0,8,1,or_greater,suffix:px",
            ..exported("slope_climb", VariantType::INT, help)
        },
        |key| read(key, |it| i64::from(it.slope_climb)),
        |key, pixels| sidestep(pixels).and_then(|()| edit(key, |it| it.slope_climb = pixels as u16)),
    );
    let help = "Pixels that it slides aside to miss a corner: along x when it moves up, and along y when it moves across. \
        Each is at most 256.";
    class.property(
        Property { hint_text: "suffix:px", ..exported("corner_correction", VariantType::VECTOR2I, help) },
        |key| read(key, |it| it.corner_correction),
        |key, pixels: Vector2i| {
            sidestep(pixels.x.into()).and(sidestep(pixels.y.into()))?;
            edit(key, |it| it.corner_correction = pixels)
        },
    );
    let help = "If [code]true[/code], it is a crate: it blocks other actors, and pushes and carries them as it moves.";
    class.property(
        exported("solid", VariantType::BOOL, help),
        |key| read(key, |it| it.is_crate),
        |key, solid| edit(key, |it| it.is_crate = solid),
    );
    let help = "If [code]true[/code] and it is [member solid], actors that walk into it push it along x, \
        with up to 64 crates in a row.";
    class.property(
        exported("pushable", VariantType::BOOL, help),
        |key| read(key, |it| it.pushable),
        |key, pushable| edit(key, |it| it.pushable = pushable),
    );
}

fn add_floor_methods(class: &mut Declaration) {
    let help = "Returns the solid, solid actor or [PixelTileSolid2D] that it is on now, or [code]null[/code]. Of several, \
        it is the one under most of it.";
    class.method(signature("get_floor", &[], Some(NODE), help), |key, _| {
        Ok(motion::collider_at(key, Vector2i::DOWN)?.and_then(|floor| instance::<Node2D>(floor.owner)))
    });
    let help = "Returns the cell of the tile that it is on now, or zero if its floor is no tile.";
    class.method(signature("get_floor_cell", &[], CELL, help), |key, _| {
        Ok(motion::collider_at(key, Vector2i::DOWN)?
            .and_then(|floor| floor.cell)
            .map_or(Vector2i::ZERO, vector))
    });
    let help = "Returns the pixels a second by which it was last carried or pushed, to add to a jump off a platform. \
        It is zero again after a tenth of a second.";
    let result = Some(ValueType::Value(VariantType::VECTOR2));
    class.method(signature("get_lift_velocity", &[], result, help), |key, _| carrying::lift_velocity(key));
}

fn solid() -> Declaration {
    let help = "A box that blocks actors, and can push and carry them.\n\n\
        Use [method move] for a moving platform, or [member follow_position] and a tween. Otherwise, setting \
        [member Node2D.position] pushes and carries nobody.\n\n\
        [codeblock]\nfunc _physics_process(delta: float) -> void:\n    move(Vector2(30, 0) * delta)\n[/codeblock]";
    let mut class =
        Declaration::new("PixelSolid2D", HITBOX, help, hooks(|node| hitbox::create(node, BoxKind::Solid)));

    let help = "If [code]true[/code], it blocks only downward moves that start at or above its top. When it rises it \
        lifts the actors whose feet it reaches. It never squishes.";
    class.property(
        exported("one_way", VariantType::BOOL, help),
        |key| read(key, |it| it.one_way),
        |key, one_way| edit(key, |it| it.one_way = one_way),
    );
    let values = [
        ("NONE", "All of the box is solid."),
        ("RISES_RIGHT", "Its lower right triangle is solid."),
        ("RISES_LEFT", "Its lower left triangle is solid."),
    ];
    class.enums.push(("Slope", values.into()));
    let slope = exported(
        "slope",
        VariantType::INT,
        "Makes it a slope, for actors with [member PixelActor2D.slope_climb].",
    );
    class.property(
        Property { hint: PropertyHint::ENUM, hint_text: "None,Rises Right,Rises Left", ..slope },
        |key| read(key, |it| it.slope as i64),
        |key, value| {
            let slope = *SLOPES.get(value as usize).ok_or_else(|| ApiError::unknown("slope", value))?;
            edit(key, |it| it.slope = slope)
        },
    );
    let help = "If [code]true[/code], whatever moves it or a parent, such as a tween or an animation, pushes and carries \
        actors as [method move] does. That happens at the next call on any box, and at the latest before the frame \
        is drawn. To teleport it, set [member remainder] after its position.";
    class.property(
        exported("follow_position", VariantType::BOOL, help),
        |key| read(key, |it| it.follows),
        |key, follows| edit(key, |it| it.follows = follows),
    );
    add_remainder(&mut class);

    let help = "Moves along x and then y, through [member remainder]. Nothing blocks it. It pushes the actors in its \
        way, and carries those that rode it at the start, unless another solid has carried them in this tick. A tick ends with Godot's, \
        or with [method ImpetusHistory2D.step]. It asks each actor that overrides [method PixelActor2D._is_riding] and scans its layer.";
    class.method(signature("move", &[value("pixels", VariantType::VECTOR2)], None, help), |key, given| {
        carrying::move_solid(key, given[0].to())
    });
    class
}
