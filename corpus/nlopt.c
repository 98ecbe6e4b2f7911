// Minimizes two functions with NLopt's local and global methods, with and without constraints.
#include <nlopt.h>
#include <stdio.h>

enum { MAX_DIMENSIONS = 40 };

// A narrow curved valley.
static double valley(unsigned n, const double *x, double *gradient, void *unused) {
  double sum = 0;
  for (unsigned i = 0; gradient && i < n; i++)
    gradient[i] = 0;
  for (unsigned i = 0; i + 1 < n; i++) {
    double bend = x[i + 1] - x[i] * x[i], way = 1 - x[i];
    sum += 100 * bend * bend + way * way;
    if (gradient) {
      gradient[i] -= 400 * bend * x[i] + 2 * way;
      gradient[i + 1] += 200 * bend;
    }
  }
  return sum;
}

// Two wells in each dimension.
static double wells(unsigned n, const double *x, double *gradient, void *unused) {
  double sum = 0;
  for (unsigned i = 0; i < n; i++) {
    double square = x[i] * x[i];
    sum += square * square - 4 * square + x[i];
    if (gradient)
      gradient[i] = 4 * square * x[i] - 8 * x[i] + 1;
  }
  return sum;
}

static double outside_ball(unsigned n, const double *x, double *gradient, void *unused) {
  double sum = -0.5 * n;
  for (unsigned i = 0; i < n; i++) {
    sum += x[i] * x[i];
    if (gradient)
      gradient[i] = 2 * x[i];
  }
  return sum;
}

static const struct Problem {
  nlopt_algorithm method;
  nlopt_func function;
  unsigned dimensions;
  int evaluations, is_constrained;
} problems[] = {
    {NLOPT_LD_SLSQP, valley, 40, 300, 1},        {NLOPT_LD_MMA, valley, 30, 400, 1},
    {NLOPT_LD_CCSAQ, valley, 30, 400, 1},        {NLOPT_LN_COBYLA, valley, 12, 4000, 1},
    {NLOPT_LN_BOBYQA, valley, 16, 1500, 0},      {NLOPT_LN_NEWUOA, valley, 16, 1500, 0},
    {NLOPT_LN_NELDERMEAD, valley, 20, 30000, 0}, {NLOPT_LN_SBPLX, valley, 20, 60000, 0},
    {NLOPT_GN_DIRECT_L, wells, 8, 20000, 0},     {NLOPT_GN_CRS2_LM, wells, 8, 20000, 0},
};

int main(void) {
  nlopt_srand(42);
  for (const struct Problem *problem = problems; problem < problems + sizeof problems / sizeof *problems; problem++) {
    nlopt_opt optimizer = nlopt_create(problem->method, problem->dimensions);
    nlopt_set_min_objective(optimizer, problem->function, NULL);
    nlopt_set_lower_bounds1(optimizer, -3);
    nlopt_set_upper_bounds1(optimizer, 2.5);
    nlopt_set_maxeval(optimizer, problem->evaluations);
    nlopt_set_xtol_rel(optimizer, 1e-10);
    if (problem->is_constrained)
      nlopt_add_inequality_constraint(optimizer, outside_ball, NULL, 1e-9);

    double x[MAX_DIMENSIONS], least = 0;
    for (unsigned i = 0; i < problem->dimensions; i++)
      x[i] = i % 2 ? 0.25 : -0.5;
    nlopt_result result = nlopt_optimize(optimizer, x, &least);
    printf("%s: %s after %d evaluations, %.6f at %.6f\n", nlopt_algorithm_to_string(problem->method),
           nlopt_result_to_string(result), nlopt_get_numevals(optimizer), least, x[0]);
    nlopt_destroy(optimizer);
  }
}
