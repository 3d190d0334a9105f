/* Runs the filter bank on every small shape, in arrays with not a byte to spare. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "filterbank.h"

enum { IMAGES = 2, DEEPEST = 5 };

static float *floats(ptrdiff_t count)
{
    float *array = malloc((size_t)count * sizeof *array);

    for (ptrdiff_t n = 0; n < count; n++)
        array[n] = NAN;
    return array;
}

static bool release_filled(float *array, ptrdiff_t count)
{
    bool filled = true;

    for (ptrdiff_t n = 0; n < count; n++)
        filled &= isfinite(array[n]) != 0;
    free(array);
    return filled;
}

static bool split(ptrdiff_t height, ptrdiff_t width, int level, bool portable, int missing)
{
    const ptrdiff_t area = IMAGES * height * width, band_area = area >> (level ? level : 2);
    const int count = level ? 1 << level : 3;
    float *images = floats(area - missing), *low = floats(area / 4);
    float **bands = malloc((size_t)count * sizeof *bands);

    for (ptrdiff_t n = 0; n < area - missing; n++)
        images[n] = (float)(n * 7919 % 251);
    for (int b = 0; b < count; b++)
        bands[b] = floats(band_area);
    bool good = filterbank_split(images, IMAGES, height, width, level, portable, low, bands);
    good &= release_filled(low, area / 4);
    for (int b = 0; b < count; b++)
        good &= release_filled(bands[b], band_area);
    free(bands);
    free(images);
    return good;
}

/* With an argument, each input is one sample short: the sanitizer must notice. */
int main(int argc, char **argv)
{
    int splits = 0;

    (void)argv;
    for (int level = 0; level <= DEEPEST; level++) {
        const ptrdiff_t unit = level > 2 ? 1 << (level - 1) : 2;

        for (ptrdiff_t height = unit; height <= 48; height += unit)
            for (ptrdiff_t width = unit; width <= 80; width += unit)
                for (int portable = 0; portable < 2; portable++, splits++)
                    if (!split(height, width, level, portable, argc > 1))
                        return 1;
    }
    printf("%d splits\n", splits);
    return 0;
}
