/* Structs of doubles, passed by value to helpers: Rusanov's flux for Euler's equations. */
#include "workloads.h"

#include <math.h>

static const char source[] = SOURCE(
    typedef struct {
        double mass, momentum, energy;
    } State;

    State flux_of(State s, double *speed)
    {
        double u = s.momentum / s.mass, p = 0.4 * (s.energy - 0.5 * s.momentum * u);
        *speed = fmax(*speed, fabs(u) + sqrt(1.4 * p / s.mass));
        return (State){s.momentum, s.momentum * u + p, (s.energy + p) * u};
    }

    __kernel void faces(__global State *flux, __global const State *cells)
    {
        int i = get_global_id(0);
        double speed = 0;
        State l = cells[i], r = cells[i + 1], a = flux_of(l, &speed), b = flux_of(r, &speed);
        flux[i].mass = 0.5 * (a.mass + b.mass - speed * (r.mass - l.mass));
        flux[i].momentum = 0.5 * (a.momentum + b.momentum - speed * (r.momentum - l.momentum));
        flux[i].energy = 0.5 * (a.energy + b.energy - speed * (r.energy - l.energy));
    }
);

static double flux_of(const double *cell, int part, double *speed)
{
    double u = cell[1] / cell[0], p = 0.4 * (cell[2] - 0.5 * cell[1] * u);
    *speed = fmax(*speed, fabs(u) + sqrt(1.4 * p / cell[0]));
    return cell[part] * u + (part == 1 ? p : part == 2 ? p * u : 0);
}

void gas_flux(void)
{
    const int n = 256000 * grow * grow;
    double *cells = allocate(3 * (n + 1) * sizeof *cells);
    for (int i = 0; i < 3 * (n + 1); i++)
        cells[i] = i % 3 == 1 ? random_float(-1, 1) : random_float(1, 2);
    cl_mem flux = output(3 * n * sizeof *cells);

    build(source, "");
    STEP("faces", RANGE(n), RANGE(128), MEM(flux), MEM(input(cells, 3 * (n + 1) * sizeof *cells)));
    while (launch()) {
        const double *got = result(flux);
        FOR_SAMPLES (i, 3 * n, 50000) {
            double speed = 0, sum = flux_of(cells + i / 3 * 3, i % 3, &speed);
            sum += flux_of(cells + i / 3 * 3 + 3, i % 3, &speed);
            expect_near(i, got[i], 0.5 * (sum - speed * (cells[i + 3] - cells[i])), 1e-12);
        }
    }
}
