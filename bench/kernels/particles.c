/* An array of structs: particles that fall, and bounce off the floor. */
#include "workloads.h"

static const char source[] = SOURCE(
    typedef struct {
        float position[3], velocity[3], age;
    } Particle;

    __kernel void advance(__global Particle *particles, float dt)
    {
        Particle p = particles[get_global_id(0)];
        p.velocity[1] -= 8.0f * dt;
        for (int c = 0; c < 3; c++)
            p.position[c] += dt * p.velocity[c];
        if (p.velocity[1] < -0.5f) {
            p.position[1] = fabs(p.position[1]);
            p.velocity[1] *= -0.5f;
        }
        p.age += dt;
        particles[get_global_id(0)] = p;
    }
);

void particles(void)
{
    enum { FIELDS = 7 };
    const int n = 400000 * grow;
    const float *before = random_floats(FIELDS * n, -1, 1), dt = 0.0625f;
    cl_mem state = inout(before, FIELDS * n * sizeof *before);

    build(source, "");
    STEP("advance", RANGE(n), RANGE(128), MEM(state), FLOAT(dt));
    while (launch()) {
        FOR_SAMPLES (i, n, 20000) {
            const float *p = before + FIELDS * i, *got = (const float *)result(state) + FIELDS * i;
            float fall = p[4] - 8 * dt, height = p[1] + dt * fall;
            bool bounces = fall < -0.5f;
            const float want[FIELDS] = {p[0] + dt * p[3],
                                        bounces && height < 0 ? -height : height,
                                        p[2] + dt * p[5],
                                        p[3],
                                        bounces ? -0.5f * fall : fall,
                                        p[5],
                                        p[6] + dt};
            for (int f = 0; f < FIELDS; f++)
                expect_near(FIELDS * i + f, got[f], want[f], 1e-6);
        }
    }
}
