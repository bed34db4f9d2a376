/* Chooses the methods of multiplication that are worth their time to compile. */
#include "lanes/big/methods.h"

const OlBigThresholds ol_big_thresholds = {
    .karatsuba = {48, 64},
    .toom = {160, 200},
    .product_service = {300, 300},
    .division_service = 100,
    .word_folding = 64,
    .no_montgomery = 200,
};

/* How far past a threshold the method before it is still level with a service. */
static uint32_t stretched(uint32_t limbs)
{
    return limbs + limbs / 2;
}

static uint32_t limbs_of(OlProductLimbs limbs, const OlStep *product)
{
    return product->operands[0].value == product->operands[1].value ? limbs.square : limbs.product;
}

/* The shorter factor has at most half of the product's limbs. */
static uint32_t expected_limbs(const OlStep *product)
{
    uint32_t limbs = product->observed_limbs / 2;
    for (int i = 0; i < 2; i++) {
        if (!ol_range_is_big(product->operands[i].range))
            limbs = OL_MIN(limbs, ol_range_form(product->operands[i].range).limbs);
    }
    return limbs;
}

static void note_product(OlBigMethods *methods, const OlStep *product)
{
    uint32_t limbs = expected_limbs(product);
    if (limbs >= limbs_of(methods->thresholds.product_service, product))
        return;
    methods->splits |= limbs >= limbs_of(methods->thresholds.karatsuba, product);
    methods->interpolates |= limbs >= limbs_of(methods->thresholds.toom, product);
}

OlBigMethods ol_big_choose_methods(const OlRegion *region, const OlBigThresholds *thresholds)
{
    OlBigMethods methods = {.thresholds = *thresholds};
    OL_EACH(function, region->functions) {
        OL_EACH(block, (*function)->blocks) {
            OL_EACH(step, block->steps) {
                if (step->kind == OL_STEP_CELL && step->cell == OL_CELL_MUL)
                    note_product(&methods, step);
            }
        }
    }
    if (!methods.interpolates) {
        OlProductLimbs missing = methods.splits ? thresholds->toom : thresholds->karatsuba;
        OlProductLimbs *service = &methods.thresholds.product_service;
        service->product = OL_MIN(service->product, stretched(missing.product));
        service->square = OL_MIN(service->square, stretched(missing.square));
    }
    return methods;
}
