/* What names mean. A function's own variables are registers, and so is any variable that the outer
 * loop writes. Every other name has a place, whose object is assumed to stay there; but if it is a
 * number or tuple that has been seen to change, or holds a list, each run is given it afresh. */
#include "python/translator.h"

#include "python/values.h"

enum { MAX_ASSUMPTIONS = 1024 };

static bool in_outer_loop(const OlTranslator *translator)
{
    return ol_node_is_loop(translator->scope.node);
}

/* In a class these are mangled, and on a module the likes of __dict__ are not in its dict. */
static bool is_special(PyObject *name)
{
    return PyUnicode_GET_LENGTH(name) >= 2 && PyUnicode_READ_CHAR(name, 0) == '_' &&
           PyUnicode_READ_CHAR(name, 1) == '_';
}

void ol_gather_declared_globals(OlTranslator *translator, const OlNode *node)
{
    for (const OlNode *child = node->children; child; child = child->sibling) {
        if (node->kind == OL_NODE_Global)
            ol_require(translator, PySet_Add(translator->declared_globals, child->value) == 0);
        else if (!ol_node_is_scope(child))
            ol_gather_declared_globals(translator, child);
    }
}

/* From 3.12 a comprehension's variable has a slot too, though the name may be a global's. */
static OlSlot slot_of(const OlTranslator *translator, PyObject *name)
{
    PyCodeObject *code = translator->scope.code;
    if (!(code->co_flags & CO_OPTIMIZED) || PySet_Contains(translator->declared_globals, name))
        return (OlSlot){.kind = OL_SLOT_NONE};
    return ol_code_slot(code, name);
}

static OlPlace place_of(const OlTranslator *translator, PyObject *name)
{
    const OlScope *scope = &translator->scope;
    OlSlot slot = slot_of(translator, name);
    if (slot.kind == OL_SLOT_NONE)
        return (OlPlace){OL_IN_DICT, .name = name, .dict = scope->globals,
                         .fallback = scope->builtins};
    if (slot.kind == OL_SLOT_FREE && scope->closure)
        return (OlPlace){OL_IN_CLOSURE, slot.closure_index, name, .owner = scope->place};
    return (OlPlace){slot.kind == OL_SLOT_PLAIN ? OL_IN_SLOT : OL_IN_SLOT_CELL, slot.index,
                     .name = name};
}

static bool is_local(const OlTranslator *translator, PyObject *name)
{
    OlSlot slot = slot_of(translator, name);
    return slot.kind == OL_SLOT_PLAIN || slot.kind == OL_SLOT_CELL;
}

static uint32_t name_register(OlTranslator *translator, PyObject *names, PyObject *name,
                              uint32_t number)
{
    PyObject *entry = ol_own(translator, PyLong_FromUnsignedLong(number));
    ol_require(translator, PyDict_SetItem(names, name, entry) == 0);
    return number;
}

static PyObject *shadow_of(const OlTranslator *translator, PyObject *name)
{
    return translator->shadowed ? PyDict_GetItem(translator->shadowed, name) : NULL;
}

void ol_shadow_targets(OlTranslator *translator, const OlNode *comprehension)
{
    PyObject *names = ol_own(translator, PySet_New(NULL));
    OL_EACH_NODE(clause, OL_CHILD(comprehension, generators)) {
        if (OL_CHILD(clause, target))
            ol_require(translator, ol_node_gather_stores(OL_CHILD(clause, target), names));
    }
    translator->shadowed =
        ol_own(translator, translator->shadowed ? PyDict_Copy(translator->shadowed) : PyDict_New());
    PyObject *sorted = ol_own(translator, PySequence_List(names));
    ol_require(translator, PyList_Sort(sorted) == 0);
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(sorted); i++) {
        PyObject *name = PyList_GET_ITEM(sorted, i);
        uint32_t number = ol_build_register(translator->builder, NULL);
        name_register(translator, translator->shadowed, name, number);
        ol_put_many(translator, OL_OP_UNBIND, number, NULL, 0);
    }
}

static uint32_t find_register(OlTranslator *translator, PyObject *name)
{
    PyObject *entry = shadow_of(translator, name) ?: PyDict_GetItem(translator->registers, name);
    if (entry)
        return PyLong_AsUnsignedLong(entry);
    if (in_outer_loop(translator) || !is_local(translator, name))
        return OL_NONE;
    return name_register(translator, translator->registers, name,
                         ol_build_register(translator->builder, ol_text(translator, name)));
}

static void add_parameter(OlTranslator *translator, OlInput input)
{
    PyObject *name = input.place.name;
    name_register(translator, translator->registers, name,
                  ol_build_parameter(translator->builder, ol_text(translator, name)));
    if (translator->number == 0) {
        OL_PUSH(translator->arena, translator->translation->inputs, input);
        translator->translation->parameter_count++;
    }
}

void ol_declare_parameters(OlTranslator *translator)
{
    PyCodeObject *code = translator->scope.code;
    for (int i = 0; i < code->co_argcount + code->co_kwonlyargcount; i++)
        add_parameter(translator,
                      (OlInput){.place = place_of(translator, ol_code_parameter(code, i))});
}

static void declare_variables(OlTranslator *translator, const OlNode *node, PyObject *stores)
{
    if (node->kind == OL_NODE_Name && find_register(translator, node->value) == OL_NONE) {
        OlInput input = {.place = place_of(translator, node->value),
                         .written = PySet_Contains(stores, node->value)};
        input.place.fallback = NULL;
        if (translator->translation->inputs.count > OL_MAX_INPUTS)
            ol_refuse(translator, OL_REASON_TOO_LARGE);
        if (input.written || is_local(translator, node->value))
            add_parameter(translator, input);
    }
    for (const OlNode *child = node->children; child; child = child->sibling)
        if (!ol_node_is_scope(child))
            declare_variables(translator, child, stores);
}

/* The iterable has been evaluated, and the else clause is the host's. */
static bool is_in_trip(const OlNode *part)
{
    return part->field != OL_FIELD_iter && part->field != OL_FIELD_orelse &&
           !ol_node_is_scope(part);
}

void ol_declare_loop_variables(OlTranslator *translator)
{
    static const char *const cursor_names[OL_CURSOR_COUNT] = {"for.position", "for.limit",
                                                              "for.step"};
    const OlNode *loop = translator->scope.node;
    PyObject *stores = ol_own(translator, PySet_New(NULL));
    for (const OlNode *part = loop->children; part; part = part->sibling)
        if (is_in_trip(part))
            ol_require(translator, ol_node_gather_stores(part, stores));
    for (const OlNode *part = loop->children; part; part = part->sibling)
        if (is_in_trip(part))
            declare_variables(translator, part, stores);
    for (uint32_t i = 0; loop->kind == OL_NODE_For && i < OL_CURSOR_COUNT; i++) {
        PyObject *name = ol_own(translator, PyUnicode_FromString(cursor_names[i]));
        OlPlace place = {.kind = OL_IN_CURSOR, .index = i, .name = name};
        add_parameter(translator, (OlInput){.place = place, .written = i == OL_CURSOR_POSITION});
    }
}

uint32_t ol_translate_target(OlTranslator *translator, const OlNode *name)
{
    if (is_special(name->value))
        return ol_put_fail(translator, name, OL_REASON_STATEMENT);
    uint32_t variable = find_register(translator, name->value);
    return variable != OL_NONE ? variable : ol_put_fail(translator, name, OL_REASON_GLOBAL_WRITE);
}

static bool same_place(const OlPlace *a, const OlPlace *b)
{
    return a->kind == b->kind && a->index == b->index && a->dict == b->dict &&
           a->owner == b->owner && a->fallback == b->fallback &&
           PyUnicode_Compare(a->name, b->name) == 0;
}

/* Makes ready for one more place to be watched. */
static void admit(OlTranslator *translator, OlPlace place)
{
    const OlPyTranslation *translation = translator->translation;
    if (translation->assumptions.count + translation->callees.count >= MAX_ASSUMPTIONS ||
        translation->inputs.count > OL_MAX_INPUTS)
        ol_refuse(translator, OL_REASON_TOO_LARGE);
    ol_keep(translator, place.dict);
}

void ol_assume(OlTranslator *translator, OlPlace place, PyObject *object)
{
    OlPyTranslation *translation = translator->translation;
    OL_EACH(assumption, translation->assumptions)
        if (same_place(&assumption->place, &place))
            return;
    admit(translator, place);
    OL_PUSH(translator->arena, translation->assumptions,
            (OlAssumption){place, ol_keep(translator, object)});
}

OlAssumedCallee *ol_assume_callee(OlTranslator *translator, OlPlace place)
{
    OL_EACH(each, translator->translation->callees)
        if (same_place(&(*each)->place, &place))
            return *each;
    admit(translator, place);
    const PyFunctionObject *function = (PyFunctionObject *)ol_place_read(&place, translator->frame);
    OlAssumedCallee *callee = OL_NEW(translator->arena, OlAssumedCallee, 1);
    *callee = (OlAssumedCallee){.place = place,
                                .code = ol_keep(translator, function->func_code),
                                .plain = (PyObject *)ol_sources_plain(
                                    translator->sources, (PyCodeObject *)function->func_code),
                                .globals = ol_keep(translator, function->func_globals),
                                .builtins = ol_keep(translator, function->func_builtins)};
    OL_PUSH(translator->arena, translator->translation->callees, callee);
    return callee;
}

/* Whether the outer loop may be holding this variable's true value in a register. Which cell a
 * frame has differs from call to call, so for cells the name must do. */
static bool is_written(const OlTranslator *translator, const OlPlace *place)
{
    OL_EACH(input, translator->translation->inputs) {
        const OlPlace *other = &input->place;
        bool alike = place->kind == OL_IN_CLOSURE ? other->kind == OL_IN_SLOT_CELL
                     : place->kind == OL_IN_DICT  ? other->dict == place->dict
                                                  : other->kind == place->kind;
        if (input->written && alike && PyUnicode_Compare(other->name, place->name) == 0)
            return true;
    }
    return false;
}

static bool locate(OlTranslator *translator, const OlNode *node, OlPlace *place)
{
    if ((node->kind != OL_NODE_Name && node->kind != OL_NODE_Attribute) || is_special(node->value))
        return false;
    if (node->kind == OL_NODE_Name) {
        *place = place_of(translator, node->value);
        return !shadow_of(translator, node->value) &&
               (in_outer_loop(translator) || !is_local(translator, node->value));
    }
    PyObject *module = ol_resolve_static(translator, OL_CHILD(node, value), place);
    if (!module || !PyModule_CheckExact(module))
        return false;
    *place = (OlPlace){OL_IN_DICT, .name = node->value, .dict = PyModule_GetDict(module)};
    return true;
}

/* To assume an object is to keep it alive, which a program could notice of its own data. */
static bool is_static(PyObject *object)
{
    if (PyCFunction_CheckExact(object))
        return PyCFunction_GET_SELF(object) && PyModule_Check(PyCFunction_GET_SELF(object));
    return PyType_CheckExact(object) || PyModule_CheckExact(object);
}

PyObject *ol_resolve_static(OlTranslator *translator, const OlNode *node, OlPlace *place)
{
    if (!translator->reachable || !locate(translator, node, place) || is_written(translator, place))
        return NULL;
    PyObject *object = ol_place_read(place, translator->frame);
    if (object && !is_static(object))
        return PyFunction_Check(object) ? object : NULL;
    ol_assume(translator, *place, object);
    return object;
}

static uint32_t read_varying(OlTranslator *translator, OlPlace place, uint32_t result)
{
    OlPyTranslation *translation = translator->translation;
    uint32_t at = translation->parameter_count;
    while (at < translation->inputs.count &&
           !same_place(&translation->inputs.items[at].place, &place))
        at++;
    if (at == translation->inputs.count) {
        admit(translator, place);
        OL_PUSH(translator->arena, translation->inputs, (OlInput){.place = place});
        ol_build_global(translator->builder, ol_text(translator, place.name));
    }
    return ol_put(translator, (OlInstruction){.op = OL_OP_GLOBAL,
                                              .result = result,
                                              .immediates = {at - translation->parameter_count}});
}

/* A tuple that cannot be a constant may hold a list. */
static bool is_changeable(PyObject *object)
{
    if (!PyTuple_CheckExact(object))
        return PyList_CheckExact(object);
    OlValue value = ol_value_from_python(NULL, object);
    ol_value_release(value);
    return value.type == OL_VALUE_FOREIGN;
}

uint32_t ol_translate_place(OlTranslator *translator, const OlNode *node, OlPlace place,
                            uint32_t result)
{
    if (is_written(translator, &place))
        return ol_put_fail(translator, node, OL_REASON_GLOBAL_WRITE);
    PyObject *object = ol_place_read(&place, translator->frame);
    if (PySet_Contains(translator->varying, place.name) || (object && is_changeable(object)))
        return read_varying(translator, place, result);
    result = object ? ol_put_object(translator, node, result, object)
                    : ol_put_fail(translator, node, OL_REASON_UNBOUND);
    if (translator->reachable || !object)
        ol_assume(translator, place, object);
    return result;
}

uint32_t ol_translate_reference(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    bool is_variable = node->kind == OL_NODE_Name && !is_special(node->value);
    uint32_t variable = is_variable ? find_register(translator, node->value) : OL_NONE;
    if (variable != OL_NONE) {
        /* A walrus could change the variable between this read and its use. */
        bool lend = result == OL_NONE && !translator->has_walrus;
        return lend ? variable : ol_put_unary(translator, OL_OP_MOVE, result, variable);
    }
    OlPlace place;
    if (!locate(translator, node, &place))
        return ol_put_fail(translator, node, OL_REASON_EXPRESSION);
    return ol_translate_place(translator, node, place, result);
}
