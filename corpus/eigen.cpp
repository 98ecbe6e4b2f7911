// Dense and sparse linear algebra and geometry with Eigen, whose expression templates are many calls deep.
#include <Eigen/Dense>
#include <Eigen/Sparse>

#include <cstdint>
#include <cstdio>
#include <vector>

using namespace Eigen;

namespace {

double random_number() {
  static std::uint64_t seed = 42;
  seed = seed * 48271 % 2147483647;
  return static_cast<double>(seed % 2001) / 1000 - 1;
}

template <typename Dense> Dense filled(Dense matrix) {
  for (double &element : matrix.reshaped())
    element = random_number();
  return matrix;
}

void factor(int size) {
  const MatrixXd a = filled(MatrixXd(size, size));
  const VectorXd b = filled(VectorXd(size));
  const MatrixXd positive = a.transpose() * a + MatrixXd::Identity(size, size);
  std::printf("size %d: LU %.5f, ", size, a.partialPivLu().solve(b).norm());
  std::printf("Cholesky %.5f, ", positive.llt().solve(b).norm());
  std::printf("largest row %.5f\n", (a.array().abs() * 2 - 1).rowwise().sum().maxCoeff());
}

// Heat flow on a square grid.
void diffuse(int side) {
  std::vector<Triplet<double>> entries;
  for (int cell = 0; cell < side * side; cell++) {
    entries.emplace_back(cell, cell, 4.01);
    for (int other : {cell - side, cell % side ? cell - 1 : -1}) {
      if (other < 0)
        continue;
      entries.emplace_back(cell, other, -1);
      entries.emplace_back(other, cell, -1);
    }
  }
  SparseMatrix<double> laplacian(side * side, side * side);
  laplacian.setFromTriplets(entries.begin(), entries.end());
  const VectorXd heat = filled(VectorXd(side * side));
  const VectorXd iterated = ConjugateGradient<SparseMatrix<double>>(laplacian).solve(heat);
  const VectorXd direct = SimplicialLDLT<SparseMatrix<double>>(laplacian).solve(heat);
  std::printf("grid %d: %.5f and %.5f\n", side, iterated.norm(), direct.norm());
}

// Small matrices of fixed size, which should end up in registers.
void move_bodies(int steps) {
  Vector3d sum = Vector3d::Zero();
  double volume = 0;
  for (int step = 0; step < steps; step++) {
    const Quaterniond turn(filled(Vector4d()).normalized());
    const Affine3d motion = Translation3d(filled(Vector3d())) * turn * Scaling(1.5);
    const Vector3d point = filled(Vector3d());
    sum += (motion.inverse() * point).cross(turn * point);
    volume += (motion.matrix() * motion.matrix().transpose()).determinant();
  }
  std::printf("bodies: %.4f %.4f %.4f, volume %.2f\n", sum.x(), sum.y(), sum.z(), volume);
}

} // namespace

int main() {
  for (int size : {5, 17, 60, 150, 300})
    factor(size);
  diffuse(100);
  move_bodies(200000);
}
