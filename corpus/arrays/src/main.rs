//! Stencils, clustering, elimination and a convolution on the arrays of `ndarray`.

use ndarray::{Array1, Array2, Array3, Axis, Zip, array, s};

struct Random(usize);

impl Random {
    fn number(&mut self) -> f64 {
        self.0 = self.0 * 48271 % 2147483647;
        (self.0 % 2001) as f64 / 1000.0 - 1.0
    }

    fn matrix(&mut self, rows: usize, columns: usize) -> Array2<f64> {
        Array2::from_shape_simple_fn((rows, columns), || self.number())
    }
}

fn diffuse(mut heat: Array2<f64>, steps: usize) -> f64 {
    for _ in 0..steps {
        let across = &heat.slice(s![1..-1, ..-2]) + &heat.slice(s![1..-1, 2..]);
        let down = &heat.slice(s![..-2, 1..-1]) + &heat.slice(s![2.., 1..-1]);
        let inner = Zip::from(heat.slice_mut(s![1..-1, 1..-1]));
        inner.and(&across).and(&down).for_each(|cell, across, down| *cell = 0.6 * *cell + 0.1 * (across + down));
    }
    heat.mapv(|cell| cell * cell).sum()
}

fn k_means(points: &Array2<f64>, clusters: usize, rounds: usize) -> Array1<f64> {
    let mut centres = points.slice(s![..clusters, ..]).to_owned();
    for _ in 0..rounds {
        let mut sums = Array2::<f64>::zeros(centres.raw_dim());
        let mut counts = Array1::<f64>::ones(clusters);
        for point in points.rows() {
            let distances = centres.rows().into_iter().map(|centre| {
                let pairs = centre.iter().zip(&point);
                pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>()
            });
            let (nearest, _) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            sums.row_mut(nearest).scaled_add(1.0, &point);
            counts[nearest] += 1.0;
        }
        centres = sums / counts.insert_axis(Axis(1));
    }
    centres.std_axis(Axis(0), 0.0)
}

/// Gaussian elimination by indices, each of which is checked.
fn determinant(mut matrix: Array2<f64>) -> f64 {
    let size = matrix.nrows();
    for pivot in 0..size {
        for row in pivot + 1..size {
            let factor = matrix[[row, pivot]] / matrix[[pivot, pivot]];
            for column in pivot..size {
                matrix[[row, column]] -= factor * matrix[[pivot, column]];
            }
        }
    }
    matrix.diag().product()
}

fn sharpen(image: &Array3<u8>) -> u64 {
    let kernel = array![[0, -1, 0], [-1, 5, -1], [0, -1, 0]];
    let mut sum = 0;
    for plane in image.axis_iter(Axis(2)) {
        for window in plane.windows((3, 3)) {
            let weighted =
                Zip::from(window).and(&kernel).fold(0, |sum, &pixel, weight| sum + i32::from(pixel) * weight);
            sum += weighted.clamp(0, 255) as u64;
        }
    }
    sum
}

fn main() {
    let mut random = Random(42);
    println!("heat: {:.6}", diffuse(random.matrix(200, 200), 100));
    println!("clusters: {:.4}", k_means(&random.matrix(5000, 6), 12, 10));
    println!("determinant: {:.6}", determinant(random.matrix(250, 250) / 100.0 + Array2::<f64>::eye(250)));
    let image = Array3::from_shape_simple_fn((300, 400, 3), || (random.number() * 127.0 + 127.0) as u8);
    println!("image: {}", sharpen(&image));
    let (matrix, mut vector) = (random.matrix(300, 300), Array1::<f64>::ones(300));
    for _ in 0..100 {
        vector = matrix.t().dot(&matrix.dot(&vector));
        vector /= vector.dot(&vector).sqrt();
    }
    println!("largest singular value: {:.5}", matrix.dot(&vector).pow2().sum().sqrt());
}
