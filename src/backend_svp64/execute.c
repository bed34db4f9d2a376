/* Executing one instruction.
 *
 * Elements run strictly in order, each seeing all earlier writes. run_element holds what one
 * element does, and is compiled into three loops: a single operation; a plain vector of whole
 * registers; and the general one, with masks, zeroing, narrow elements and fail-first. A step
 * chooses among them when it is prepared. */
#include "backend_svp64/execute.h"

#include <string.h>

#define INLINE [[gnu::always_inline]] static inline
#define CARRY_ON OL_STOP_RETURNED

typedef enum { SET_REGISTER, SET_TWO, SET_FIELD, SET_BIT, SET_NOTHING, LOAD, STORE } Action;

/* One element's work: which source and destination elements, at which widths. */
typedef struct {
    int from, to;
    int source_width, dest_width;
    bool may_fail;
} Turn;

INLINE uint64_t *register_at(OlSvState *state, const OlSvPlace *place, int index)
{
    return (uint64_t *)((char *)state + place->offset + index * place->stride);
}

INLINE uint64_t fetch(OlSvState *state, const OlSvPlace *place, int index, int width)
{
    uint64_t value = *register_at(state, place, index >> width) & -(uint64_t)place->is_register;
    if (width) {
        int bits = 64 >> width;
        value = ol_sv_truncate(value >> (place->stride ? index * bits % 64 : 0), bits);
    }
    return value + place->number + index * place->increment;
}

INLINE void deposit(OlSvState *state, const OlSvPlace *place, int index, int width, uint64_t value)
{
    uint64_t *target = register_at(state, place, index >> width);
    int bits = 64 >> width, shift = width && place->stride ? index * bits % 64 : 0;
    uint64_t mask = ol_sv_truncate(UINT64_MAX, bits) << shift;
    *target = (*target & ~mask) | (value << shift & mask);
}

INLINE void deposit_second(OlSvState *state, const OlSvStep *step, Turn turn, uint64_t value)
{
    OlSvPlace place = step->places[3];
    place.offset += state->maxvl * place.stride;
    deposit(state, &place, turn.to, turn.dest_width, value);
}

static bool transfer_far(const OlSvSpace *space, uint64_t address, uint8_t *value, int size,
                         bool store)
{
    uint8_t *bytes[8];
    for (int k = 0; k < size; k++) {
        uint64_t at = address + k;
        if (at < space->size && at >= (store ? space->writable : space->readable))
            bytes[k] = space->bytes + at;
        else if (!space->find_byte || !(bytes[k] = space->find_byte(space->context, at)))
            return false;
    }
    for (int k = 0; k < size; k++)
        *(store ? bytes[k] : &value[k]) = store ? value[k] : *bytes[k];
    return true;
}

INLINE bool transfer(const OlSvSpace *space, uint64_t address, uint64_t *value, int size,
                     bool store)
{
    if (size != 8 || address < (store ? space->writable : space->readable) ||
        address >= space->size || space->size - address < 8)
        return transfer_far(space, address, (uint8_t *)value, size, store);
    uint8_t *bytes = space->bytes + address;
    memcpy(store ? (void *)bytes : value, store ? (void *)value : bytes, 8);
    return true;
}

static OlStopKind access_memory(OlSvMachine *machine, const OlSvStep *step, int from, int to,
                                bool zeroed)
{
    OlSvState *state = machine->element.state;
    const OlSvInsn *insn = &step->insn;
    const OlSvInfo *info = ol_sv_info(insn);
    bool store = step->action == STORE, indexed = info->operands[1].kind != OL_SV_KIND_OFFSET;
    int index = store ? to : from;
    uint64_t first = fetch(state, &step->places[1], index, 0);
    uint64_t address = fetch(state, &step->places[2], index, 0);
    if (indexed || ol_sv_is_vector(insn, 2))
        address += first;
    else
        address += insn->mode.els ? first * index : first + 8 * index;
    if (store && insn->operands[indexed ? 1 : 2] == OL_REG_STACK &&
        OL_MIN(address, state->gpr[OL_REG_STACK]) < machine->space->stack_limit)
        return OL_STOP_STACK;
    uint64_t value = store && !zeroed ? fetch(state, &step->places[0], from, 0) : 0;
    if (!transfer(machine->space, address, &value, info->bytes, store))
        return OL_STOP_ADDRESS;
    if (!store)
        deposit(state, &step->places[0], to, 0, value);
    if (info->operands[2].role == OL_SV_ROLE_BOTH)
        deposit(state, &step->places[2], 0, 0, address);
    return CARRY_ON;
}

static bool holds(OlSvMask condition, uint8_t field)
{
    bool set = field & OL_CR_LT >> (condition >> 1 & 3);
    return set != (condition & 1);
}

static uint8_t record(const OlSvMachine *machine, const OlSvStep *step, Turn turn, uint64_t value)
{
    OlSvState *state = machine->element.state;
    const OlSvInsn *insn = &step->insn;
    int64_t result = ol_sv_extend(value, 64 >> turn.dest_width);
    bool shifted_out =
        (insn->op == OL_SV_DSLD || insn->op == OL_SV_DSRD) && machine->element.second;
    uint8_t field = (result < 0 ? OL_CR_LT
                     : result   ? OL_CR_GT
                                : OL_CR_EQ) |
                    state->so | shifted_out;
    state->cr[ol_sv_record_field(insn) + (ol_sv_is_vector(insn, 0) ? turn.to : 0)] = field;
    return field;
}

/* Runs an element that does not touch memory, and tells whether it ends a fail-first loop. */
INLINE bool run_element(OlSvMachine *machine, const OlSvStep *step, Turn turn)
{
    OlSvState *state = machine->element.state;
    const OlSvPlace *places = step->places;
    const OlSvMode *mode = &step->insn.mode;
    machine->element.insn = &step->insn;
    uint64_t value =
        step->meaning(&machine->element, fetch(state, &places[1], turn.from, turn.source_width),
                      fetch(state, &places[2], turn.from, turn.source_width),
                      fetch(state, &places[3], turn.from, turn.source_width));
    uint8_t field = step->records ? record(machine, step, turn, value) : value;
    bool fails = turn.may_fail && holds(mode->fail_first, field);
    if (step->action <= SET_TWO) {
        if (fails && !mode->vli)
            return true;
        deposit(state, &places[0], turn.to, turn.dest_width, value);
        if (step->action == SET_TWO)
            deposit_second(state, step, turn, machine->element.second);
    } else if (step->action == SET_FIELD) {
        state->cr[fetch(state, &places[0], turn.to, 0)] = field;
    } else if (step->action == SET_BIT) {
        uint8_t *target = &state->cr[places[0].number / 4], bit = OL_CR_LT >> places[0].number % 4;
        *target = value ? *target | bit : *target & ~bit;
    }
    return fails;
}

INLINE OlStopKind advance(OlSvMachine *machine, int words, int elements)
{
    machine->element.state->pc += 4 * words;
    machine->elements += elements;
    return CARRY_ON;
}

static OlStopKind execute_single(OlSvMachine *machine, const OlSvStep *step)
{
    if (step->insn.prefixed && machine->element.state->vl == 0)
        return advance(machine, 2, 0);
    run_element(machine, step, (Turn){0});
    return advance(machine, ol_sv_length(&step->insn), 1);
}

static OlStopKind execute_scalar_access(OlSvMachine *machine, const OlSvStep *step)
{
    OlStopKind trap = access_memory(machine, step, 0, 0, false);
    return trap ? trap : advance(machine, 1, 1);
}

/* The elements, of the first VL, that a mask enables. */
static uint64_t enabled_by(const OlSvState *state, OlSvMask mask, uint64_t all)
{
    if (mask == OL_SV_MASK_ALWAYS)
        return all;
    if (mask == OL_SV_MASK_ONE_R3)
        return all & UINT64_C(1) << state->gpr[3] % 64;
    if (mask < OL_SV_MASK_LT)
        return all & (state->gpr[ol_sv_mask_register(mask)] ^ -(uint64_t)(mask & 1));
    uint64_t enabled = 0;
    for (int i = 0; i < OL_SV_MAX_VL && all >> i; i++)
        enabled |= (uint64_t)holds(mask, state->cr[OL_SV_MASK_CR + i]) << i;
    return enabled;
}

static uint64_t all_elements(const OlSvState *state)
{
    return state->vl >= OL_SV_MAX_VL ? UINT64_MAX : (UINT64_C(1) << state->vl) - 1;
}

static int take_next(uint64_t *pending, bool reverse)
{
    int index = reverse ? 63 - __builtin_clzll(*pending) : __builtin_ctzll(*pending);
    *pending ^= UINT64_C(1) << index;
    return index;
}

/* Whether every register that the turn names exists. */
static bool stays_in_files(const OlSvStep *step, Turn turn, int maxvl)
{
    const OlSvInsn *insn = &step->insn;
    const OlSvInfo *info = ol_sv_info(insn);
    for (int k = 0; k < info->operand_count; k++) {
        if (!ol_sv_is_vector(insn, k))
            continue;
        OlSvKind kind = info->operands[k].kind;
        bool is_dest = (k == 0) != (step->action == STORE);
        int width = kind >= OL_SV_KIND_CR ? 0 : is_dest ? turn.dest_width : turn.source_width;
        int first = kind == OL_SV_KIND_CR_BIT ? insn->operands[k] / 4 : insn->operands[k];
        if (first + ((is_dest ? turn.to : turn.from) >> width) >= OL_SV_REGISTERS ||
            (info->operands[k].role == OL_SV_ROLE_BOTH &&
             first + maxvl + (turn.to >> turn.dest_width) >= OL_SV_REGISTERS))
            return false;
    }
    return true;
}

static void zero_destination(OlSvState *state, const OlSvStep *step, Turn turn)
{
    if (step->action == SET_FIELD)
        state->cr[fetch(state, &step->places[0], turn.to, 0)] = 0;
    else
        deposit(state, &step->places[0], turn.to, turn.dest_width, 0);
}

static OlStopKind run_general_loop(OlSvMachine *machine, const OlSvStep *step)
{
    OlSvState *state = machine->element.state;
    const OlSvMode *mode = &step->insn.mode;
    uint64_t all = all_elements(state), dests = enabled_by(state, mode->mask, all);
    uint64_t sources =
        ol_sv_info(&step->insn)->twin ? enabled_by(state, mode->source_mask, all) : dests;
    /* A side that zeroes visits its masked elements too. */
    uint64_t sources_left = mode->sz ? all : sources, dests_left = mode->dz ? all : dests;
    bool may_overrun = state->vl > step->longest || step->action == SET_TWO;
    while (sources_left && dests_left) {
        Turn turn = {take_next(&sources_left, mode->reverse), take_next(&dests_left, mode->reverse),
                     mode->source_width, mode->dest_width, mode->fail_first};
        bool zeroed = !(sources >> turn.from & dests >> turn.to & 1), fails = false;
        OlStopKind trap = CARRY_ON;
        if (may_overrun && !stays_in_files(step, turn, state->maxvl))
            trap = OL_STOP_ILLEGAL;
        else if (zeroed && step->action != STORE)
            zero_destination(state, step, turn);
        else if (step->action >= LOAD)
            trap = access_memory(machine, step, turn.from, turn.to, zeroed);
        else
            fails = run_element(machine, step, turn);
        if (trap)
            return trap;
        machine->elements++;
        if (fails)
            state->vl = turn.from + mode->vli;
        if (fails || (step->stops_at_first && !zeroed))
            break;
    }
    return advance(machine, 2, 0);
}

static OlStopKind execute_general(OlSvMachine *machine, const OlSvStep *step)
{
    machine->element.bits = 64 >> OL_MIN(step->insn.mode.source_width, step->insn.mode.dest_width);
    OlStopKind trap = run_general_loop(machine, step);
    machine->element.bits = 64;
    return trap;
}

static OlStopKind execute_vector(OlSvMachine *machine, const OlSvStep *step)
{
    int vl = machine->element.state->vl;
    if (vl > step->longest)
        return execute_general(machine, step);
    int stride = step->insn.mode.reverse ? -1 : 1;
    for (int left = vl, i = stride < 0 ? vl - 1 : 0; left > 0; left--, i += stride)
        run_element(machine, step, (Turn){.from = i, .to = i});
    return advance(machine, 2, vl);
}

static bool passes(OlSvState *state, int options, int bit)
{
    bool counted =
        options & OL_BO_KEEPS_CTR || (--state->ctr == 0) == !!(options & OL_BO_WANTS_ZERO);
    return counted && (options & OL_BO_IGNORES_CR ||
                       ol_sv_cr_bit(state, bit) == !!(options & OL_BO_WANTS_SET));
}

static OlStopKind execute_branch(OlSvMachine *machine, const OlSvStep *step)
{
    OlSvState *state = machine->element.state;
    OlSvOp op = step->insn.op;
    const int32_t *operands = step->insn.operands;
    if (op == OL_SV_BL) {
        if (state->gpr[OL_REG_STACK] < machine->space->stack_limit)
            return OL_STOP_STACK;
        state->lr = state->pc + 4;
    }
    if (op == OL_SV_B || op == OL_SV_BL)
        state->pc += operands[0];
    else if (!passes(state, operands[0], operands[1]))
        state->pc += 4;
    else if (op == OL_SV_BC)
        state->pc += operands[2];
    else
        state->pc = (op == OL_SV_BCLR ? state->lr : state->ctr) & ~UINT64_C(3);
    return advance(machine, 0, 1);
}

static OlStopKind execute_vector_branch(OlSvMachine *machine, const OlSvStep *step)
{
    OlSvState *state = machine->element.state;
    const OlSvInsn *insn = &step->insn;
    uint64_t left = enabled_by(state, insn->mode.mask, all_elements(state));
    bool taken = insn->mode.all && state->vl;
    while (left && taken == insn->mode.all) {
        uint64_t bit = fetch(state, &step->places[1], take_next(&left, false), 0);
        if (bit / 4 >= OL_SV_REGISTERS)
            return OL_STOP_ILLEGAL;
        taken = passes(state, insn->operands[0], bit);
        machine->elements++;
        if (step->stops_at_first)
            break;
    }
    return advance(machine, taken ? insn->operands[2] / 4 : 2, 0);
}

static OlStopKind execute_illegal(OlSvMachine *, const OlSvStep *)
{
    return OL_STOP_ILLEGAL;
}

static void prepare_operand(OlSvStep *step, int index)
{
    const OlSvOperand *operand = &ol_sv_info(&step->insn)->operands[index];
    int number = step->insn.operands[index];
    bool vector = ol_sv_is_vector(&step->insn, index);
    int per_register = operand->kind == OL_SV_KIND_CR_BIT ? 4 : 1;
    if (operand->kind > OL_SV_KIND_FPR) {
        step->places[index] = (OlSvPlace){.number = number, .increment = vector * per_register};
    } else if (number || vector || !(operand->role & OL_SV_ROLE_NOT_R0)) {
        size_t file =
            operand->kind == OL_SV_KIND_FPR ? offsetof(OlSvState, fpr) : offsetof(OlSvState, gpr);
        step->places[index] =
            (OlSvPlace){.offset = file + 8 * number, .stride = 8 * vector, .is_register = true};
    }
    if (vector)
        step->longest = OL_MIN(step->longest, OL_SV_REGISTERS - number / per_register);
}

static Action action_of(const OlSvInfo *info)
{
    if (info->bytes)
        return info->flags & OL_SV_STORES ? STORE : LOAD;
    if (info->operands[0].role != OL_SV_ROLE_WRITE && info->operands[0].role != OL_SV_ROLE_BOTH)
        return SET_NOTHING;
    if (info->operands[0].kind >= OL_SV_KIND_CR)
        return info->operands[0].kind == OL_SV_KIND_CR ? SET_FIELD : SET_BIT;
    return info->form == OL_SV_FORM_BIGINT ? SET_TWO : SET_REGISTER;
}

static bool is_plain(const OlSvStep *step)
{
    const OlSvMode *mode = &step->insn.mode;
    return !mode->mask && !mode->source_mask && !mode->dest_width && !mode->source_width &&
           !mode->fail_first && !(step->action == SET_TWO && ol_sv_is_vector(&step->insn, 3));
}

void ol_sv_prepare(OlSvStep *step, const OlSvInsn *insn)
{
    *step = (OlSvStep){.execute = execute_illegal, .longest = OL_SV_MAX_VL};
    if (!insn)
        return;
    step->insn = *insn;
    if (insn->op == OL_SV_SC || !ol_sv_can_run(insn))
        return;
    const OlSvInfo *info = ol_sv_info(insn);
    step->meaning = ol_sv_meanings[insn->op];
    step->action = action_of(info);
    step->records = ol_sv_records(insn) && insn->op != OL_SV_SETVL;
    step->stops_at_first = ol_sv_stops_at_first(insn);
    for (int index = 0; index < info->operand_count && index < (int)OL_COUNT(step->places); index++)
        prepare_operand(step, index);
    if (info->flags & OL_SV_BRANCHES)
        step->execute = insn->prefixed ? execute_vector_branch : execute_branch;
    else if (info->bytes)
        step->execute = insn->prefixed ? run_general_loop : execute_scalar_access;
    else if (!is_plain(step))
        step->execute = execute_general;
    else
        step->execute = step->stops_at_first ? execute_single : execute_vector;
}
