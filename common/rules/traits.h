/* How a rule moves, for the models' defaults and theory. A user's own rule has none of these. */
#pragma once

typedef enum sn_trait {
    SN_TRAIT_CONSTANT = 1 << 0,     /* it keeps its start */
    SN_TRAIT_LINEAR = 1 << 1,       /* near its goal it closes a share of the error: its first parameter */
    SN_TRAIT_SIGMOID = 1 << 2,      /* its step is a sigmoid of the error */
    SN_TRAIT_OVERSHOOTS = 1 << 3,   /* it can ask for a power below 0 */
    SN_TRAIT_RAISED_GOAL = 1 << 4,  /* it aims at `delta` times the target */
    SN_TRAIT_TPC = 1 << 5,          /* it starts from its path loss, and follows commands as in tpc.h */
    SN_TRAIT_EULER = 1 << 6,        /* it follows a flow in Euler steps of `dt` */
    SN_TRAIT_SIGNS = 1 << 7,        /* its state is the sign of its field */
    SN_TRAIT_GRADIENT = 1 << 8,     /* its output steps down the gradient, by `eta` */
    SN_TRAIT_POTENTIAL = 1 << 9,    /* its state is a potential, and its output a tanh of that, `width` wide */
    SN_TRAIT_ADAPTIVE = 1 << 10,    /* it learns a multiplier for the constraints, and sees their pull apart */
    SN_TRAIT_FIXED_STEP = 1 << 11,  /* every update moves it by `step_db` */
    SN_TRAIT_RATE = 1 << 20,        /* it seeks rate, not a target SIR */
    SN_TRAIT_WATER_FILLS = 1 << 21, /* it answers the others' powers, whatever that costs them */
    SN_TRAIT_AFFINE = 1 << 22,      /* from any state it closes exactly a share of the error: its first parameter */
} sn_trait;
