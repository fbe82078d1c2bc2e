/* Transcendentals: European option prices. */
#include "workloads.h"

#include <math.h>

static const char black_scholes_source[] = SOURCE(
    /* Abramowitz and Stegun's formula 26.2.17. */
    float normal_cdf(float x)
    {
        float t = 1.0f / (1.0f + 0.2316419f * fabs(x));
        float p = 1.330274429f;
        p = p * t - 1.821255978f;
        p = p * t + 1.781477937f;
        p = p * t - 0.356563782f;
        p = p * t + 0.319381530f;
        float tail = 0.39894228f * exp(-0.5f * x * x) * p * t;
        return x > 0.0f ? 1.0f - tail : tail;
    }

    __kernel void price(__global float *call, __global float *put, __global const float *spot,
                        __global const float *strike, __global const float *years, float rate,
                        float sigma, int n)
    {
        int i = get_global_id(0);
        if (i >= n)
            return;
        float s = spot[i], k = strike[i], t = years[i];
        float spread = sigma * sqrt(t);
        float d1 = (log(s / k) + (rate + 0.5f * sigma * sigma) * t) / spread;
        float n1 = normal_cdf(d1);
        float n2 = normal_cdf(d1 - spread);
        float discounted = k * exp(-rate * t);
        call[i] = s * n1 - discounted * n2;
        put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
    }
);

void black_scholes(void)
{
    const int n = 1000000 * grow * grow;
    const size_t bytes = n * sizeof(float);
    const float *spot = random_floats(n, 20, 100), *strike = random_floats(n, 20, 100);
    const float *years = random_floats(n, 0.25f, 5), rate = 0.03f, sigma = 0.35f;
    cl_mem call = output(bytes), put = output(bytes);

    build(black_scholes_source, "");
    STEP("price", RANGE(n), RANGE(128), MEM(call), MEM(put), MEM(input(spot, bytes)),
         MEM(input(strike, bytes)), MEM(input(years, bytes)), FLOAT(rate), FLOAT(sigma), INT(n));
    while (launch()) {
        const float *got_call = result(call), *got_put = result(put);
        FOR_SAMPLES (i, n, 30000) {
            double s = spot[i], k = strike[i] * exp(-(double)rate * years[i]);
            double spread = sigma * sqrt((double)years[i]), d = log(s / k) / spread;
            double want =
                (s * erfc(-(d + spread / 2) / sqrt(2)) - k * erfc(-(d - spread / 2) / sqrt(2))) / 2;
            expect_near(i, got_call[i], want, 3e-4);
            expect_near(i, got_put[i], want - s + k, 3e-4); /* put-call parity */
        }
    }
}
