//! Everyday loops in Rust. The driver calls each many times, so repeating one must not change its speed.

use std::hint::black_box as hide;

const CAPACITY: usize = 4096 + 16;
const ROWS: usize = 128;
const COUNT: usize = 2021;
const PIXELS: usize = 1003;

/// As in `data.h`, which says what the arrays hold.
#[repr(C)]
pub struct Data {
    bytes: Triple<u8>,
    shorts: Triple<i16>,
    ints: Triple<i32>,
    floats: Triple<f32>,
    doubles: Triple<f64>,
    exact: [f32; CAPACITY],
    text: [u8; CAPACITY],
    lengths: [i32; ROWS],
    result: f64,
}

#[repr(C)]
struct Triple<T> {
    out: [T; CAPACITY],
    a: [T; CAPACITY],
    b: [T; CAPACITY],
}

#[unsafe(no_mangle)]
pub static DATA_SIZE: usize = size_of::<Data>();

fn take<T>(array: &[T], count: usize) -> &[T] {
    hide(&array[..count])
}

fn take_mut<T>(array: &mut [T], count: usize) -> &mut [T] {
    hide(&mut array[..count])
}

/// Each kernel is followed by how the driver calls it.
macro_rules! kernels {
    ($(fn $name:ident $parameters:tt $(-> $result:ty)? $body:block run |$data:ident| $call:expr;)*) => {$(
        #[inline(never)]
        #[unsafe(no_mangle)]
        pub fn $name $parameters $(-> $result)? $body

        const _: () = {
            #[unsafe(export_name = concat!("run_", stringify!($name)))]
            pub extern "C" fn run($data: &mut Data) {
                $call;
            }
        };
    )*};
}

kernels! {
    fn grey(out: &mut [u8], rgb: &[u8]) {
        for (grey, pixel) in out.iter_mut().zip(rgb.chunks_exact(3)) {
            *grey = ((77 * pixel[0] as u32 + 150 * pixel[1] as u32 + 29 * pixel[2] as u32) >> 8) as u8;
        }
    }
    run |d| grey(take_mut(&mut d.bytes.out, PIXELS), take(&d.bytes.a, 3 * PIXELS));

    fn swap_red_blue(rgba: &mut [u8]) {
        rgba.chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
    }
    run |d| swap_red_blue(take_mut(&mut d.bytes.out, 4 * PIXELS));

    fn brighten(pixels: &mut [u8], amount: u8) {
        for pixel in pixels {
            *pixel = pixel.saturating_add(amount);
        }
    }
    run |d| brighten(take_mut(&mut d.bytes.out, COUNT), hide(40));

    fn sad(a: &[u8], b: &[u8]) -> u32 {
        a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    }
    run |d| d.result = sad(take(&d.bytes.a, COUNT), take(&d.bytes.b, COUNT)).into();

    fn gain_clip(out: &mut [f32], samples: &[f32], gain: f32) {
        for (out, sample) in out.iter_mut().zip(samples) {
            *out = (sample * gain).clamp(-1.0, 1.0);
        }
    }
    run |d| gain_clip(take_mut(&mut d.floats.out, COUNT), take(&d.floats.a, COUNT), hide(1.1));

    fn to_mono(out: &mut [f32], stereo: &[f32]) {
        for (out, frame) in out.iter_mut().zip(stereo.chunks_exact(2)) {
            *out = (frame[0] + frame[1]) * 0.5;
        }
    }
    run |d| to_mono(take_mut(&mut d.floats.out, 1024), take(&d.floats.a, 2048));

    fn to_int16(out: &mut [i16], samples: &[f32]) {
        for (out, sample) in out.iter_mut().zip(samples) {
            *out = (sample * 32767.0) as i16;
        }
    }
    run |d| to_int16(take_mut(&mut d.shorts.out, COUNT), take(&d.floats.a, COUNT));

    fn collect_floats(samples: &[i16]) -> Vec<f32> {
        samples.iter().map(|&sample| f32::from(sample) / 32768.0).collect()
    }
    run |d| d.floats.out[..COUNT].copy_from_slice(&collect_floats(take(&d.shorts.a, COUNT)));

    fn extend_deltas(deltas: &mut Vec<i32>, values: &[i32]) {
        deltas.extend(values.windows(2).map(|pair| pair[1] - pair[0]));
    }
    run |d| {
        let mut deltas = Vec::new();
        extend_deltas(&mut deltas, take(&d.ints.a, COUNT + 1));
        d.ints.out[..COUNT].copy_from_slice(&deltas);
    };

    fn collect_positive(values: &[i32]) -> Vec<i32> {
        values.iter().copied().filter(|&value| value > 0).collect()
    }
    run |d| {
        let positive = collect_positive(take(&d.ints.a, COUNT));
        d.ints.out[..positive.len()].copy_from_slice(&positive);
    };

    fn upper_case(text: &mut [u8]) {
        text.make_ascii_uppercase();
    }
    run |d| {
        d.bytes.out[..COUNT].copy_from_slice(&d.text[..COUNT]);
        upper_case(take_mut(&mut d.bytes.out, COUNT));
    };

    fn count_lines(text: &[u8]) -> usize {
        text.iter().filter(|&&byte| byte == b'\n').count()
    }
    run |d| d.result = count_lines(take(&d.text, COUNT)) as f64;

    fn all_printable(text: &[u8]) -> bool {
        text.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
    }
    run |d| d.result = all_printable(take(&d.text, COUNT)).into();

    fn xor_short(block: &mut [u8], key: &[u8]) {
        block.iter_mut().zip(key).for_each(|(byte, key)| *byte ^= key);
    }
    run |d| for (row, length) in d.bytes.out.chunks_exact_mut(32).zip(d.lengths) {
        xor_short(take_mut(row, length as usize), take(&d.bytes.a, 32));
    };

    fn sum_big_endian(bytes: &[u8]) -> u32 {
        bytes.chunks_exact(4).map(|word| u32::from_be_bytes(word.try_into().unwrap())).fold(0, u32::wrapping_add)
    }
    run |d| d.result = sum_big_endian(take(&d.bytes.a, 4000)).into();

    fn polynomial_hash(bytes: &[u8]) -> u32 {
        bytes.iter().fold(0, |hash: u32, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
    }
    run |d| d.result = polynomial_hash(take(&d.bytes.a, COUNT)).into();

    fn sum_short(values: &[i32]) -> i32 {
        values.iter().sum()
    }
    run |d| for (row, length) in d.lengths.into_iter().enumerate() {
        d.ints.out[row] = sum_short(take(&d.ints.a[31 * row..], length as usize));
    };

    fn dot_ints(a: &[i16], b: &[i16]) -> i32 {
        a.iter().zip(b).map(|(&a, &b)| (i32::from(a) * i32::from(b)) >> 12).sum()
    }
    run |d| d.result = dot_ints(take(&d.shorts.a, COUNT), take(&d.shorts.b, COUNT)).into();

    fn dot_floats(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }
    run |d| d.result = dot_floats(take(&d.doubles.a, COUNT), take(&d.doubles.b, COUNT));

    fn dot_in_lanes(a: &[f32], b: &[f32]) -> f32 {
        let mut sums = [0.0; 8];
        for (a, b) in a.chunks_exact(8).zip(b.chunks_exact(8)) {
            for lane in 0..8 {
                sums[lane] += a[lane] * b[lane];
            }
        }
        sums.iter().sum()
    }
    run |d| d.result = dot_in_lanes(take(&d.floats.a, 2048), take(&d.floats.b, 2048)).into();

    fn maximum(values: &[i32]) -> Option<i32> {
        values.iter().copied().max()
    }
    run |d| d.ints.out[0] = maximum(take(&d.ints.a, COUNT)).unwrap();

    fn peak(samples: &[f32]) -> f32 {
        samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
    }
    run |d| d.result = peak(take(&d.floats.a, COUNT)).into();

    fn smooth(out: &mut [f32], values: &[f32]) {
        for (out, window) in out.iter_mut().zip(values.windows(3)) {
            *out = window.iter().sum::<f32>() / 3.0;
        }
    }
    run |d| smooth(take_mut(&mut d.floats.out, COUNT), take(&d.floats.a, COUNT));

    fn copy_reversed(out: &mut [i32], values: &[i32]) {
        for (out, value) in out.iter_mut().zip(values.iter().rev()) {
            *out = *value;
        }
    }
    run |d| copy_reversed(take_mut(&mut d.ints.out, COUNT), take(&d.ints.a, COUNT));

    fn axpy_indexed(y: &mut [f64], x: &[f64], a: f64, n: usize) {
        for i in 0..n {
            y[i] += a * x[i];
        }
    }
    run |d| axpy_indexed(take_mut(&mut d.doubles.out, 1000), take(&d.doubles.a, 1000), hide(0.01), hide(1000));

    fn matrix_indexed(c: &mut [f32], a: &[f32], b: &[f32], n: usize) {
        for i in 0..n {
            for k in 0..n {
                for j in 0..n {
                    c[i * n + j] += a[i * n + k] * b[k * n + j];
                }
            }
        }
    }
    run |d| matrix_indexed(take_mut(&mut d.floats.out, 784), take(&d.floats.a, 784), take(&d.floats.b, 784), hide(28));

    fn transform(out: &mut [[f32; 4]], points: &[[f32; 4]], columns: &[[f32; 4]; 4]) {
        for (out, point) in out.iter_mut().zip(points) {
            *out = std::array::from_fn(|row| (0..4).map(|k| columns[k][row] * point[k]).sum());
        }
    }
    run |d| {
        let columns = d.floats.b.as_chunks().0.first_chunk().unwrap();
        transform(take_mut(d.floats.out.as_chunks_mut().0, 500), take(d.floats.a.as_chunks().0, 500), hide(columns));
    };
}
