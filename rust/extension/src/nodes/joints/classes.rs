//! The members and the help of `ImpetusJoint2D`, `ImpetusJoint3D` and their subclasses.
//!
//! In a text, `#D` stands for the dimension, `#V` for its vector and `#m` for its unit of length.

use std::ops::RangeInclusive;

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use impetus_dynamics::{InputError, MAX_COORDINATE, Mechanism, Pulley, Rope, Weld, Wheel};
use impetus_geometry::{Pose, Position, WorldPoint};

use super::node::{self, read, redesign, rejoin};
use super::outline::JointDimension;
use crate::bridge::{Bridge, Plain};
use crate::dispatch::class_registration::{Declaration, Hooks, Property, Signature, ValueType};
use crate::nodes::support::{LIMIT, NOT_NEGATIVE, within};

const SIGNED: RangeInclusive<f32> = -MAX_COORDINATE..=MAX_COORDINATE;
const LENGTH: (&str, RangeInclusive<f32>) =
    ("0,1000,0.001,or_greater,hide_slider,suffix:#m", 0.0..=MAX_COORDINATE);
const FREQUENCY: (&str, RangeInclusive<f32>) = ("0,30,0.01,or_greater,suffix:Hz", NOT_NEGATIVE);
const DAMPING: (&str, RangeInclusive<f32>) = ("0,2,0.01,or_greater", NOT_NEGATIVE);
const EFFORT: (&str, RangeInclusive<f32>) = ("0,10000,0.01,or_greater,hide_slider", LIMIT);
const DAMPING_HELP: &str = "At 0 its spring swings for ever, and at 1 it comes to rest without swinging.";

/// A function that finds a field in one kind of design.
macro_rules! field {
    ($Kind:ident $($path:tt)+) => {
        |design| match design {
            Mechanism::$Kind(own) => &mut own$($path)+,
            _ => unreachable!("a class has one kind of design"),
        }
    };
}

type Field<D, T> = fn(&mut Mechanism<D>) -> &mut T;

/// A class of one dimension.
struct Class<D>(Declaration, std::marker::PhantomData<D>);

fn text<D: JointDimension>(text: &str) -> &'static str {
    let metre = if D::AXES == 2 { "px" } else { "m" };
    text.replace("#D", D::SUFFIX).replace("#V", &format!("Vector{}", D::AXES)).replace("#m", metre).leak()
}

impl<D: JointDimension> Class<D> {
    fn new(name: &str, parent: &str, help: &str, created: fn(Gd<D::Spatial>)) -> Self {
        let hooks = Hooks {
            created,
            notified: node::notify::<D>,
            warnings: node::warnings::<D>,
            freed: node::free::<D>,
        };
        Self(
            Declaration::new(text::<D>(name), text::<D>(parent), text::<D>(help), hooks),
            std::marker::PhantomData,
        )
    }

    fn exported(
        name: &'static str,
        kind: VariantType,
        (hint, hint_text): (PropertyHint, &str),
        help: &str,
    ) -> Property {
        let (hint_text, help) = (text::<D>(hint_text), text::<D>(help));
        Property { name, kind, hint, hint_text, usage: PropertyUsageFlags::DEFAULT, help }
    }

    fn number(
        mut self,
        name: &'static str,
        (hint, range): (&str, RangeInclusive<f32>),
        field: Field<D, f32>,
        help: &str,
    ) -> Self {
        self.0.property(
            Self::exported(name, VariantType::FLOAT, (PropertyHint::RANGE, hint), help),
            move |key| read::<D, _>(key, |joint| *field(&mut joint.design)),
            move |key, value: f32| {
                let value = within(value, range.clone())?;
                redesign::<D>(key, ["max_length", "ratio"].contains(&name), |joint| {
                    joint.measured_in = joint.measured_in.filter(|_| name != "max_length");
                    *field(&mut joint.design) = value;
                })
            },
        );
        self
    }

    fn point(mut self, name: &'static str, field: Field<D, WorldPoint<D>>, help: &str) -> Self {
        self.0.property(
            Self::exported(name, D::GodotVector::TYPE, (PropertyHint::NONE, "suffix:#m"), help),
            move |key| read::<D, _>(key, |joint| field(&mut joint.design).export_variant()),
            move |key, value: Variant| {
                let point = InputError::check_point("the value", WorldPoint::<D>::import_variant(&value)?)?;
                redesign::<D>(key, true, |joint| *field(&mut joint.design) = point)
            },
        );
        self
    }

    /// The two paths of its bodies, or with `pair` 1 of its partners.
    fn paths(mut self, pair: usize, classes: &str, members: [(&'static str, &str); 2]) -> Self {
        for (side, (name, help)) in members.into_iter().enumerate() {
            self.0.property(
                Self::exported(
                    name,
                    VariantType::NODE_PATH,
                    (PropertyHint::NODE_PATH_VALID_TYPES, classes),
                    help,
                ),
                move |key| read::<D, _>(key, |joint| NodePath::from(&joint.paths[pair][side])),
                move |key, path: NodePath| {
                    rejoin::<D>(key, |joint| joint.paths[pair][side] = path.to_string())
                },
            );
        }
        self
    }

    fn position(mut self, name: &str, help: &str) -> Self {
        let result = Some(ValueType::Value(VariantType::FLOAT));
        self.0.method(
            Signature { name: name.into(), parameters: Vec::new(), result, help: text::<D>(help) },
            |key, _| {
                let handle = read::<D, _>(key, |joint| joint.placement.map(|_| joint.handle))?;
                Ok(handle.map_or(Ok(0.0), |handle| D::server().mechanism_position(handle))?)
            },
        );
        self
    }
}

pub fn declare<D: JointDimension>() -> [Declaration; 6] {
    [base::<D>(), weld(), distance(), wheel(), gear(), pulley()].map(|class| class.0)
}

fn base<D: JointDimension>() -> Class<D> {
    let help = "The base of the joints that Impetus adds. Needs Impetus.\n\n\
        The node's transform is the joint's frame when it is made, as with Godot's own joints. It is made when it \
        enters the tree, and anew when its bodies or [member enabled] change. Any other property may change in every \
        tick. A [JointBreaker#D] works as its child.\n\n\
        A set-up that cannot work gets one warning when the frame ends, and a joint with no paths just waits. Bodies \
        and joints may be freed in any order.\n\
        [codeblock]\n\
        joint.node_a = crane.get_path()\n\
        joint.node_b = crate.get_path()\n\
        print(Impetus#D.joint_get_force(joint.get_rid()))\n\
        [/codeblock]";
    let ends = [
        ("node_a", "The first body. If it is empty, the world."),
        ("node_b", "The second body. If it is empty, the world."),
    ];
    let mut class = Class::new("ImpetusJoint#D", "Node#D", help, drop).paths(0, "PhysicsBody#D", ends);
    let flag = |name, help| Class::<D>::exported(name, VariantType::BOOL, (PropertyHint::NONE, ""), help);
    class.0.is_abstract = true;
    class.0.property(
        flag(
            "exclude_nodes_from_collision",
            "Whether its two bodies, or a gear's two wheels, pass through each other.",
        ),
        |key| read::<D, _>(key, |joint| joint.excludes),
        node::set_excludes::<D>,
    );
    class.0.property(
        flag(
            "enabled",
            "Whether it acts. Switching it on makes the joint anew, where the node and the bodies then are.",
        ),
        |key| read::<D, _>(key, |joint| joint.enabled),
        |key, enabled| rejoin::<D>(key, |joint| joint.enabled = enabled),
    );
    let help = text::<D>(
        "Returns its joint, for [method Impetus#D.joint_get_force] and [method Impetus#D.joint_get_torque].",
    );
    let result = Some(ValueType::Value(VariantType::RID));
    class.0.method(Signature { name: "get_rid".into(), parameters: Vec::new(), result, help }, |key, _| {
        read::<D, _>(key, |joint| joint.handle.export())
    });
    class
}

fn weld<D: JointDimension>() -> Class<D> {
    let help = "Holds two bodies together as they are, rigidly or on a spring.\n\n\
        [codeblock]\n\
        var weld := ImpetusWeldJoint#D.new()\n\
        weld.node_b = antenna.get_path()\n\
        weld.frequency = 3.0\n\
        add_child(weld)\n\
        [/codeblock]";
    let created = |node: Gd<D::Spatial>| {
        let weld = Weld { frames: [Pose::IDENTITY; 2], frequency: 0.0, damping_ratio: 1.0 };
        node::create::<D>(&node.upcast(), Mechanism::Weld(weld));
    };
    Class::new("ImpetusWeldJoint#D", "ImpetusJoint#D", help, created)
        .number(
            "frequency",
            FREQUENCY,
            field!(Weld.frequency),
            "Of the slowest swing of its two bodies. At 0 it is rigid.",
        )
        .number("damping_ratio", DAMPING, field!(Weld.damping_ratio), DAMPING_HELP)
}

fn distance<D: JointDimension>() -> Class<D> {
    let help = "A rope, a rod, a spring or a winch.\n\n\
        It keeps the distance between two anchors within limits. The node's origin is the anchor on the first body.\n\
        [codeblock]\n\
        var rope := ImpetusDistanceJoint#D.new()\n\
        rope.node_b = crate.get_path()\n\
        rope.reel_speed = -0.5\n\
        add_child(rope)\n\
        [/codeblock]";
    let created = |node: Gd<D::Spatial>| {
        let rope = Rope::new([Position::ORIGIN; 2], -1.0);
        node::create::<D>(&node.upcast(), Mechanism::Rope(rope));
    };
    let longest = "The greatest distance, below which a rope is slack. A value below 0 is replaced by the distance when \
        the joint is made. One below [member min_length] counts as that. Until the next tick, a measured length is \
        measured again when a body or [member anchor_b] is set. Later, set it to -1 to have it measured.";
    let speed = "How fast [member max_length] changes: positive pays out, and negative reels in as far as [member min_length].";
    let spring = "Of a spring within the limits, for the masses of its two bodies. At 0 there is none.";
    Class::new("ImpetusDistanceJoint#D", "ImpetusJoint#D", help, created)
        .point(
            "anchor_b",
            field!(Rope.anchors[1]),
            "The other anchor: local to the second body, or global if that is the world.",
        )
        .number(
            "min_length",
            LENGTH,
            field!(Rope.min_length),
            "The least distance. Equal to [member max_length], it makes a rod.",
        )
        .number(
            "max_length",
            ("-1,1000,0.001,or_greater,hide_slider,suffix:#m", SIGNED),
            field!(Rope.max_length),
            longest,
        )
        .number(
            "rest_length",
            LENGTH,
            field!(Rope.rest_length),
            "The distance at which its spring is at rest.",
        )
        .number("frequency", FREQUENCY, field!(Rope.frequency), spring)
        .number("damping_ratio", DAMPING, field!(Rope.damping_ratio), DAMPING_HELP)
        .number(
            "reel_speed",
            ("-100,100,0.001,or_greater,or_less,suffix:#m/s", SIGNED),
            field!(Rope.reel_speed),
            speed,
        )
        .number(
            "max_reel_force",
            EFFORT,
            field!(Rope.max_reel_force),
            "Reeling in stalls under a larger load. The rope still holds it.",
        )
        .position(
            "get_length",
            "Returns the present distance between its anchors, or 0 while it has no joint.",
        )
}

fn wheel<D: JointDimension>() -> Class<D> {
    let help = "A wheel on a sprung axle, with a motor and a brake.\n\n\
        The first body is the chassis, and the second the wheel. The wheel travels along the node's y. In 3D its axle \
        is the node's z.\n\
        [codeblock]\n\
        var axle := ImpetusWheelJoint#D.new()\n\
        axle.position = wheel.position\n\
        axle.node_a = chassis.get_path()\n\
        axle.node_b = wheel.get_path()\n\
        axle.motor_speed = 20.0\n\
        axle.max_motor_torque = 50000.0\n\
        add_child(axle)\n\
        [/codeblock]";
    let created = |node: Gd<D::Spatial>| {
        let travel = if D::AXES == 2 { 30.0 } else { 0.3 };
        let wheel = Wheel { frequency: 3.0, damping_ratio: 0.7, travel, ..Wheel::free([Pose::IDENTITY; 2]) };
        node::create::<D>(&node.upcast(), Mechanism::Wheel(wheel));
    };
    let spring = "Of the spring, for the chassis's mass shared among its wheel joints. At 0 there is none.";
    let speed = "Of the wheel against the chassis, in the sense of its angular velocity about the axle.";
    let torque = "The most that the motor turns with. With a [member motor_speed] of 0 it is a brake.";
    let class = Class::new("ImpetusWheelJoint#D", "ImpetusJoint#D", help, created)
        .number("frequency", FREQUENCY, field!(Wheel.frequency), spring)
        .number("damping_ratio", DAMPING, field!(Wheel.damping_ratio), DAMPING_HELP)
        .number("travel", LENGTH, field!(Wheel.travel), "How far the wheel may move either way. At 0 the joint is a pin or a hinge.")
        .number("motor_speed", ("-100,100,0.01,or_greater,or_less,suffix:rad/s", SIGNED), field!(Wheel.motor_speed), speed)
        .number("max_motor_torque", EFFORT, field!(Wheel.max_motor_torque), torque)
        .position("get_compression", "Returns how far the wheel has moved up from where the joint was made. It is negative while it hangs.");
    if D::AXES == 2 {
        return class;
    }
    let hint = ("-90,90,0.1,or_greater,or_less,radians_as_degrees", SIGNED);
    class.number("steering", hint, field!(Wheel.steering), "Turns the axle about the node's y, in radians.")
}

fn gear<D: JointDimension>() -> Class<D> {
    let help = "Ties the turn or the slide of one joint to that of another: gears, a belt, or a rack and pinion.\n\n\
        It has [member joint_a] and [member joint_b] in place of bodies. It counts whole turns, and measures each \
        joint between that joint's own bodies, so it also works on a carrier that moves.\n\n\
        A turn counts in the sense of angular velocity about the joint's z, and a slide along a slider's x or a \
        groove's y. It acts while both joints are whole, and takes its phase when it begins to. Its load is the torque \
        or force that it puts on the second joint.\n\
        [codeblock]\n\
        var gear := ImpetusGearJoint#D.new()\n\
        gear.joint_a = small_axle.get_path()\n\
        gear.joint_b = large_axle.get_path()\n\
        gear.ratio = 0.25\n\
        add_child(gear)\n\
        [/codeblock]";
    let created = |node: Gd<D::Spatial>| node::create::<D>(&node.upcast(), Mechanism::Gear { ratio: 1.0 });
    let kinds = format!("[{}]", D::PARTNERS.join("] or ["));
    let [first, second] = ["first", "second"].map(|which| format!("The {which} joint: a {kinds}."));
    let members = [("joint_a", &first[..]), ("joint_b", &second[..])];
    let mut class = Class::new("ImpetusGearJoint#D", "ImpetusJoint#D", help, created).paths(
        1,
        &D::PARTNERS.join(","),
        members,
    );
    class.0.hidden = &["node_a", "node_b"];
    let help = "The second joint moves -[member ratio] times as far as the first, in radians for a turn and in #m for a slide.";
    class.0.property(
        Class::<D>::exported("ratio", VariantType::FLOAT, (PropertyHint::NONE, ""), help),
        |key| {
            read::<D, _>(key, |joint| if let Mechanism::Gear { ratio } = joint.design { ratio } else { 0.0 })
        },
        |key, ratio: f64| {
            Mechanism::<D>::Gear { ratio }.check()?;
            redesign::<D>(key, false, |joint| joint.design = Mechanism::Gear { ratio })
        },
    );
    class
}

fn pulley<D: JointDimension>() -> Class<D> {
    let help = "A rope from one body, over two fixed pivots, to another.\n\n\
        The first side's length plus [member ratio] times the second's never grows beyond what it was when the joint \
        was made, or when an anchor, a pivot or the ratio last changed. The rope may go slack. An anchor that reaches \
        its pivot stops there.\n\
        [codeblock]\n\
        var pulley := ImpetusPulleyJoint#D.new()\n\
        pulley.node_a = lift.get_path()\n\
        pulley.node_b = counterweight.get_path()\n\
        pulley.pivot_b = #V.RIGHT * gap\n\
        add_child(pulley)\n\
        [/codeblock]";
    let created = |node: Gd<D::Spatial>| {
        let pulley =
            Pulley { anchors: [Position::ORIGIN; 2], pivots: [Position::ORIGIN; 2], ratio: 1.0, length: 0.0 };
        node::create::<D>(&node.upcast(), Mechanism::Pulley(pulley));
    };
    let ratios = ("0.01,10,0.001,or_greater", 1.0 / Mechanism::<D>::MAX_RATIO..=Mechanism::<D>::MAX_RATIO);
    let ratio =
        "How many times the second side counts. That body is pulled this many times as hard as the first.";
    Class::new("ImpetusPulleyJoint#D", "ImpetusJoint#D", help, created)
        .point("anchor_a", field!(Pulley.anchors[0]), "Where the rope holds the first body, local to that.")
        .point("anchor_b", field!(Pulley.anchors[1]), "Where the rope holds the second body, local to that.")
        .point(
            "pivot_a",
            field!(Pulley.pivots[0]),
            "Where the first side hangs from: local to this node, and then fixed in the world.",
        )
        .point(
            "pivot_b",
            field!(Pulley.pivots[1]),
            "Where the second side hangs from: local to this node, and then fixed in the world.",
        )
        .number("ratio", ratios, field!(Pulley.ratio), ratio)
}
