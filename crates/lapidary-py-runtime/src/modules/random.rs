//! The Mersenne Twister, seeded as CPython seeds it. `random.py` builds on it.

use std::hash::{BuildHasher, RandomState};

use num_bigint::{BigInt, Sign};
use sha2::{Digest, Sha512};

use crate::prelude::*;

const N: usize = 624;

#[repr(C)]
pub struct Twister {
    shape: Ref<Shape>,
    words: [u32; N],
    position: usize,
}

impl Twister {
    fn seed(&mut self, key: &[u32]) {
        let (words, spread) = (&mut self.words, |word: u32| word ^ word >> 30);
        words[0] = 19650218;
        for at in 1..N {
            words[at] = spread(words[at - 1]).wrapping_mul(1812433253).wrapping_add(at as u32);
        }
        let (mut at, with_key) = (1, N.max(key.len()));
        for step in 0..with_key + N - 1 {
            let (factor, addend) = match step % key.len() {
                index if step < with_key => (1664525, key[index].wrapping_add(index as u32)),
                _ => (1566083941, (at as u32).wrapping_neg()),
            };
            words[at] =
                (words[at] ^ spread(words[at - 1]).wrapping_mul(factor)).wrapping_add(addend);
            at += 1;
            if at == N {
                (words[0], at) = (words[N - 1], 1);
            }
        }
        (words[0], self.position) = (1 << 31, N);
    }

    #[inline]
    fn next(&mut self) -> u32 {
        if self.position >= N {
            for at in 0..N {
                let mixed = self.words[at] & 1 << 31 | self.words[(at + 1) % N] & !(1 << 31);
                self.words[at] =
                    self.words[(at + 397) % N] ^ mixed >> 1 ^ ((mixed & 1) * 0x9908_B0DF);
            }
            self.position = 0;
        }
        let mut word = self.words[self.position];
        self.position += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9D2C_5680;
        word ^= word << 15 & 0xEFC6_0000;
        word ^ word >> 18
    }
}

fn seed(a: Args) -> Outcome {
    let number = match a.given(1) {
        None => RandomState::new().hash_one(0).into(),
        Some(number) if number.kind() == Type::Int => number.big().into_owned(),
        Some(text) if text.kind() == Type::Str || text.is_bytes_like() => BigInt::from_bytes_be(
            Sign::Plus,
            &[text.bytes(), &Sha512::digest(text.bytes())[..]].concat(),
        ),
        Some(other) => BigInt::from(hash(other)? as u64),
    };
    let key = number.to_u32_digits().1;
    ok(a.this::<Twister>().seed(if key.is_empty() { &[0] } else { &key }))
}

fn random_bits(a: Args) -> Outcome {
    let mut this = a.this::<Twister>();
    let mut word = |bits: i64| this.next() >> (32 - bits.min(32));
    match a[1].index()? {
        ..0 => fail!(ValueError, "number of bits must be non-negative"),
        0 => ok(0),
        bits @ ..=32 => ok(i64::from(word(bits))),
        bits @ ..=64 => ok(i128::from(word(32)) | i128::from(word(bits - 32)) << 32),
        bits => ok(BigInt::new(Sign::Plus, (1..=bits).rev().step_by(32).map(word).collect())),
    }
}

pub const METHODS: Methods = &[
    ("__new__ * **", |a| {
        let this = a.class().instantiate::<Twister>().value();
        seed(Args { all: &[this], keywords: None }).map(|_| this)
    }),
    ("seed _?", seed),
    ("random", |a| {
        let mut this = a.this::<Twister>();
        let (high, low) = (this.next() >> 5, this.next() >> 6);
        ok((f64::from(high) * 67108864.0 + f64::from(low)) / 9007199254740992.0)
    }),
    ("getrandbits _", random_bits),
    ("getstate", |a| {
        let this = a.this::<Twister>();
        let word = |at| {
            Value::from_small(
                this.words.get(at).map_or(this.position as i64, |&it: &u32| it.into()),
            )
        };
        Ok(crate::types::tuple::tuple_of((0..N + 1).map(word)))
    }),
    ("setstate _", |a| {
        let Some((position, words)) = items_of(a[1])?.split_last().filter(|it| it.1.len() == N)
        else {
            return fail!(ValueError, "state vector is the wrong size");
        };
        for (at, word) in words.iter().enumerate() {
            a.this::<Twister>().words[at] = word.index()? as u32;
        }
        ok(a.this::<Twister>().position = position.index()? as usize)
    }),
];
