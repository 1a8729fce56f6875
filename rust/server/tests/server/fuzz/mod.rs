//! Seeded sequences of random calls, after each of which the worlds must be sound and a bystander unharmed.
//!
//! `FUZZ_SEEDS=0..5000` picks the sequences and `FUZZ_CALLS` their length. Each distinct failure is printed
//! once, shrunk, with its calls and their arguments.

/// A table of functions, each after its weight.
macro_rules! calls {
    ($($weight:literal $function:ident),* $(,)?) => {
        &[$(Call { name: stringify!($function), weight: $weight, run: $function }),*]
    };
}

/// Evaluates one of the expressions.
macro_rules! one_of {
    ($dice:ident: $($choice:expr),* $(,)?) => {{
        let mut chosen = $dice.below([$(stringify!($choice)),*].len()) + 1;
        $(
            chosen = chosen.wrapping_sub(1);
            if chosen == 0 {
                $dice.note(stringify!($choice).split("dice").next().unwrap_or_default());
                $choice;
            }
        )*
    }};
}

mod calls;
mod dice;
mod dimensions;
mod mechanisms;
mod rig;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Once, mpsc};
use std::time::Duration;

use impetus_dynamics::Mode;
use impetus_geometry::{D2, D3, Linear, Shape, Transform, Vector};

use self::dice::Dice;
use self::dimensions::Fuzzed;
use self::rig::{Call, Rig, TICK};

/// The share of odd arguments, by seed.
const HOSTILITIES: [f32; 4] = [0.0, 0.03, 0.1, 0.3];
const QUICK_SEEDS: &str = "0..40";
/// A sequence takes milliseconds.
const HANG: Duration = Duration::from_secs(60);

/// A call, and the seed of its arguments.
type Sequence<D> = Vec<(&'static Call<D>, u64)>;

thread_local! {
    /// `Some` while panics on this thread are findings: the last one's place and message.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

fn catch(run: impl FnOnce()) -> Option<String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if CAUGHT
                .with_borrow_mut(|caught| caught.as_mut().map(|text| *text = panic.to_string()))
                .is_none()
            {
                usual(panic);
            }
        }));
    });
    CAUGHT.set(Some(String::new()));
    let failed = catch_unwind(AssertUnwindSafe(run)).is_err();
    CAUGHT.take().filter(|_| failed)
}

/// The place of a panic, and its message as far as the first number.
fn place_of(failure: &str) -> &str {
    let message = failure.find('\n').unwrap_or(0);
    let number = failure[message..].find(|letter: char| letter.is_ascii_digit() || "[{".contains(letter));
    number.map_or(failure, |number| &failure[..message + number])
}

fn generate<D: Fuzzed>(seed: u64, length: usize) -> Sequence<D> {
    let weighted =
        |calls: &'static [Call<D>]| calls.iter().flat_map(|call| std::iter::repeat_n(call, call.weight));
    let (mut rng, all) =
        (fastrand::Rng::with_seed(seed), Vec::from_iter(weighted(calls::shared()).chain(weighted(D::CALLS))));
    let mut chosen = Vec::from_iter(weighted(calls::openers()));
    chosen.resize_with(length, || all[rng.usize(..all.len())]);
    chosen.into_iter().map(|call| (call, rng.u64(..))).collect()
}

/// Returns the failure, if there is one.
fn play<D: Fuzzed>(sequence: &Sequence<D>, hostility: f32, prints: bool) -> Option<String> {
    catch(|| {
        let mut rig = Rig::<D>::new();
        for &(call, seed) in sequence {
            let mut dice = Dice::new(seed, hostility, prints);
            let outcome = catch_unwind(AssertUnwindSafe(|| (call.run)(&mut rig, &mut dice).is_ok()));
            if let Some(notes) = dice.notes {
                println!(
                    "    {}{notes}{}",
                    call.name,
                    if matches!(outcome, Ok(false)) { " (refused)" } else { "" }
                );
            }
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        rig.validate();
        rig.check_bystander();
        rig.validate();
    })
}

/// Leaves out ever shorter runs of calls, as long as the failure stays the same.
fn shrink<D: Fuzzed>(mut sequence: Sequence<D>, hostility: f32, place: &str) -> Sequence<D> {
    for run in [64, 16, 4, 1, 1] {
        for start in (0..sequence.len()).step_by(run).rev() {
            let mut shorter = sequence.clone();
            shorter.drain(start..sequence.len().min(start + run));
            if play(&shorter, hostility, false).is_some_and(|failure| place_of(&failure) == place) {
                sequence = shorter;
            }
        }
    }
    sequence
}

fn fuzz<D: Fuzzed>(seeds: impl Iterator<Item = u64>, length: usize) {
    let (mut failures, mut sequences) = (BTreeMap::<String, Vec<u64>>::new(), 0);
    for seed in seeds {
        let hostility = HOSTILITIES[seed as usize % HOSTILITIES.len()];
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(play(&generate::<D>(seed, length), hostility, false)));
        sequences += 1;
        if sequences % 1000 == 0 {
            println!("{}D: {} calls so far", D::AXES, sequences * length);
        }
        let Ok(outcome) = receiver.recv_timeout(HANG) else { panic!("seed {seed} hangs") };
        let Some(failure) = outcome else { continue };
        let alike = failures.entry(place_of(&failure).into()).or_default();
        alike.push(seed);
        println!("{}D seed {seed} {}", D::AXES, failure.replace('\n', " "));
        if alike.len() == 1 {
            play(&shrink(generate::<D>(seed, length), hostility, place_of(&failure)), hostility, true);
        }
    }
    println!("{}D: {} calls", D::AXES, sequences * length);
    assert!(failures.is_empty(), "the seeds that fail, by place: {failures:?}");
}

fn fuzz_as_asked<D: Fuzzed>() {
    let seeds = std::env::var("FUZZ_SEEDS").unwrap_or_else(|_| QUICK_SEEDS.into());
    let (first, end) = seeds.split_once("..").expect("FUZZ_SEEDS is a range");
    let length =
        std::env::var("FUZZ_CALLS").map_or(200, |calls| calls.parse().expect("FUZZ_CALLS is a number"));
    fuzz::<D>(first.parse().unwrap()..end.parse().unwrap(), length);
}

#[test]
fn random_calls_in_2d() {
    fuzz_as_asked::<D2>();
}

#[test]
fn random_calls_in_3d() {
    fuzz_as_asked::<D3>();
}

/// Enough bodies to share every stage between threads, which makes it the run for valgrind.
fn random_calls_in_a_crowd<D: Fuzzed>() {
    let mut rig = Rig::<D>::new();
    let shape = rig.shapes.create(());
    rig.shapes.set_geometry(shape, D::Shape::cuboid(D::Vector::splat(0.5)).unwrap()).unwrap();
    for number in 0..200 {
        let (body, mut at) =
            (rig.server.create_object(if number < 20 { Mode::Static } else { Mode::Rigid }), D::Vector::ZERO);
        at[0] = (number % 20 - 10) as f32;
        at += D::Vector::UP * (number / 20) as f32;
        rig.server.add_shape(body, shape, Transform::IDENTITY, false).unwrap();
        let mut edit = rig.server.body_mut(body).unwrap();
        edit.set_transform(&Transform::at(at)).unwrap();
        edit.set_max_contacts_reported(2).unwrap();
        rig.server.set_space(body, rig.home).unwrap();
    }
    for (call, seed) in generate::<D>(1, 120) {
        let _ = (call.run)(&mut rig, &mut Dice::new(seed, 0.03, false));
    }
    rig.tick(rig.home, TICK, true).unwrap();
    rig.validate();
    rig.check_bystander();
    assert!(rig.executor.has_started_threads());
}

#[test]
fn random_calls_on_two_threads() {
    random_calls_in_a_crowd::<D2>();
    random_calls_in_a_crowd::<D3>();
}

/// Each of these has found a fault. A change to the calls or the dice gives them other meanings.
#[test]
fn sequences_that_have_failed() {
    let (huge_saved_number, denormal_motion) = (454, 9206);
    fuzz::<D2>([huge_saved_number, denormal_motion].into_iter(), 200);
}
