/* lisp: a small Lisp interpreter, running a program that solves the N queens puzzle.
 *
 * The reader turns text into cells, and the evaluator walks them. Scope is lexical: an
 * environment is a list of (symbol . value) pairs, and a symbol holds its own global value.
 * Cells come from a fixed heap, which a mark-and-sweep collector refills.
 *
 * The check counts the solutions again in C, by another method.
 * The argument is the size of the board. */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_QUEENS = 7, MIN_QUEENS = 1, MAX_QUEENS = 10 };
enum { HEAP_CELLS = 20000, MAX_ROOTS = 4096, MAX_SYMBOLS = 256, MAX_NAME = 32 };

static const char queens_program[] =
    "; A placement lists the columns of the queens so far, latest row first.\n"
    "(define (attacks? column distance placement)\n"
    "  (if (null? placement)\n"
    "      nil\n"
    "      (let ((gap (- column (car placement))))\n"
    "        (or (= gap 0) (= gap distance) (= (- 0 gap) distance)\n"
    "            (attacks? column (+ distance 1) (cdr placement))))))\n"
    "\n"
    "(define (range low high)\n"
    "  (if (< high low) '() (cons low (range (+ low 1) high))))\n"
    "\n"
    "(define (fold combine result items)\n"
    "  (if (null? items) result (fold combine (combine result (car items)) (cdr items))))\n"
    "\n"
    "(define (length items) (fold (lambda (count item) (+ count 1)) 0 items))\n"
    "\n"
    "; Adds to found every solution that extends placement.\n"
    "(define (extend placement rows-left columns found)\n"
    "  (if (= rows-left 0)\n"
    "      (cons placement found)\n"
    "      (fold (lambda (found column)\n"
    "              (if (attacks? column 1 placement)\n"
    "                  found\n"
    "                  (extend (cons column placement) (- rows-left 1) columns found)))\n"
    "            found\n"
    "            columns)))\n"
    "\n"
    "(define solutions (extend '() board-size (range 1 board-size) '()))\n"
    "(and solutions (print (car solutions)))\n"
    "(length solutions)\n";

/* The empty list, which is also false, is the null pointer. */
typedef struct Cell Cell;

typedef enum { FREE, NUMBER, SYMBOL, PAIR, CLOSURE, PRIMITIVE, SPECIAL_FORM } Type;

/* A primitive receives its arguments evaluated. A special form receives them as written. */
typedef Cell *Primitive(Cell *arguments);
typedef Cell *SpecialForm(Cell *arguments, Cell *environment);

struct Cell {
    Type type;
    bool marked;
    union {
        long number;
        struct Symbol *symbol;
        struct { Cell *car, *cdr; };
        struct { Cell *code, *environment; }; /* a closure; its code is (parameters . body) */
        Primitive *primitive;
        SpecialForm *special_form;
        Cell *next_free;
    };
};

typedef struct Symbol {
    char name[MAX_NAME];
    Cell *cell, *value;
    bool bound;
} Symbol;

static _Noreturn void fail(const char *problem, const char *detail) {
    fprintf(stderr, "lisp: %s%s\n", problem, detail);
    exit(1);
}

/* ---- The heap ---- */

static Cell *heap, *free_cells;
static long collections;

static Symbol symbols[MAX_SYMBOLS];
static int symbol_count;
static Cell *truth;

/* The collector cannot see C variables, so a cell that only they refer to must be on this
 * stack during any allocation. */
static Cell *roots[MAX_ROOTS];
static int root_count;

static Cell *protect(Cell *cell) {
    if (root_count == MAX_ROOTS)
        fail("recursion too deep", "");
    return roots[root_count++] = cell;
}

static void unprotect(int count) { root_count -= count; }

/* Loops along a list, so that its length cannot overflow the C stack. */
static void mark(Cell *cell) {
    while (cell && !cell->marked) {
        cell->marked = true;
        if (cell->type == PAIR) {
            mark(cell->car);
            cell = cell->cdr;
        } else if (cell->type == CLOSURE) {
            mark(cell->code);
            cell = cell->environment;
        }
    }
}

static void sweep(void) {
    free_cells = NULL;
    for (int i = 0; i < HEAP_CELLS; i++) {
        Cell *cell = &heap[i];
        if (cell->marked) {
            cell->marked = false;
        } else {
            cell->type = FREE;
            cell->next_free = free_cells;
            free_cells = cell;
        }
    }
}

static void collect(void) {
    for (int i = 0; i < symbol_count; i++) {
        mark(symbols[i].cell);
        mark(symbols[i].value);
    }
    for (int i = 0; i < root_count; i++)
        mark(roots[i]);
    sweep();
    collections++;
}

/* `first` and `second` are about to be stored in the new cell, so they must survive. */
static Cell *new_cell(Type type, Cell *first, Cell *second) {
    if (!free_cells) {
        mark(first);
        mark(second);
        collect();
        if (!free_cells)
            fail("out of cells", "");
    }
    Cell *cell = free_cells;
    free_cells = cell->next_free;
    cell->type = type;
    return cell;
}

static Cell *cons(Cell *first, Cell *rest) {
    Cell *cell = new_cell(PAIR, first, rest);
    cell->car = first;
    cell->cdr = rest;
    return cell;
}

static Cell *new_closure(Cell *code, Cell *environment) {
    Cell *cell = new_cell(CLOSURE, code, environment);
    cell->code = code;
    cell->environment = environment;
    return cell;
}

static Cell *new_number(long number) {
    Cell *cell = new_cell(NUMBER, NULL, NULL);
    cell->number = number;
    return cell;
}

/* One cell for each name, so symbols compare by address. */
static Cell *intern(const char *name) {
    for (int i = 0; i < symbol_count; i++)
        if (strcmp(symbols[i].name, name) == 0)
            return symbols[i].cell;
    if (symbol_count == MAX_SYMBOLS)
        fail("too many symbols at ", name);
    Cell *cell = new_cell(SYMBOL, NULL, NULL);
    cell->symbol = &symbols[symbol_count++];
    cell->symbol->cell = cell;
    strcpy(cell->symbol->name, name);
    return cell;
}

static bool is(Type type, const Cell *cell) { return cell && cell->type == type; }

static Cell *car(Cell *cell) {
    if (!is(PAIR, cell))
        fail("expected a pair", "");
    return cell->car;
}

static Cell *cdr(Cell *cell) {
    if (!is(PAIR, cell))
        fail("expected a pair", "");
    return cell->cdr;
}

static Cell *second(Cell *list) { return car(cdr(list)); }

static long number_of(Cell *cell) {
    if (!is(NUMBER, cell))
        fail("expected a number", "");
    return cell->number;
}

/* Builds a list front to back. The list takes one place on the stack of roots. */
typedef struct {
    Cell **head, **end;
} ListBuilder;

static void start_list(ListBuilder *list) {
    protect(NULL);
    list->head = list->end = &roots[root_count - 1];
}

static void append(ListBuilder *list, Cell *item) {
    Cell *pair = cons(item, NULL);
    *list->end = pair;
    list->end = &pair->cdr;
}

static Cell *finish_list(ListBuilder *list) {
    unprotect(1);
    return *list->head;
}

/* ---- Reading and printing ---- */

/* Skips spaces and comments, and returns the character that follows. */
static char peek(const char **text) {
    for (;; ++*text) {
        if (**text == ';')
            while (**text && **text != '\n')
                ++*text;
        if (!isspace((unsigned char)**text))
            return **text;
    }
}

static Cell *read_atom(const char **text) {
    char name[MAX_NAME];
    int length = 0;
    for (; **text && !isspace((unsigned char)**text) && !strchr("();", **text); ++*text) {
        if (length == MAX_NAME - 1)
            fail("name too long", "");
        name[length++] = **text;
    }
    if (length == 0)
        fail("unbalanced parentheses", "");
    name[length] = '\0';
    char *rest;
    long number = strtol(name, &rest, 10);
    return *rest ? intern(name) : new_number(number);
}

static Cell *read_expression(const char **text) {
    char next = peek(text);
    if (next != '(' && next != '\'')
        return read_atom(text);
    ++*text;
    ListBuilder list;
    start_list(&list);
    if (next == '\'') {
        append(&list, intern("quote"));
        append(&list, read_expression(text));
    } else {
        while (peek(text) != ')')
            append(&list, read_expression(text));
        ++*text;
    }
    return finish_list(&list);
}

static void print(Cell *cell) {
    if (is(NUMBER, cell)) {
        printf("%ld", cell->number);
    } else if (is(SYMBOL, cell)) {
        printf("%s", cell->symbol->name);
    } else if (cell && cell->type != PAIR) {
        printf("#<procedure>");
    } else {
        printf("(");
        for (; is(PAIR, cell); cell = cell->cdr) {
            print(cell->car);
            if (cell->cdr)
                printf(is(PAIR, cell->cdr) ? " " : " . ");
        }
        if (cell)
            print(cell);
        printf(")");
    }
}

/* ---- Evaluation ---- */

static Cell *eval(Cell *expression, Cell *environment);

static Cell *look_up(Cell *name, Cell *environment) {
    for (; environment; environment = environment->cdr)
        if (environment->car->car == name)
            return environment->car->cdr;
    if (!name->symbol->bound)
        fail("unbound symbol ", name->symbol->name);
    return name->symbol->value;
}

static Cell *bind(Cell *name, Cell *value, Cell *environment) {
    protect(environment);
    environment = cons(cons(name, value), environment);
    unprotect(1);
    return environment;
}

static void set_global(Cell *name, Cell *value) {
    if (!is(SYMBOL, name))
        fail("expected a symbol", "");
    name->symbol->value = value;
    name->symbol->bound = true;
}

static Cell *eval_body(Cell *body, Cell *environment) {
    Cell *result = NULL;
    protect(environment);
    for (; body; body = cdr(body))
        result = eval(car(body), environment);
    unprotect(1);
    return result;
}

static Cell *eval_each(Cell *expressions, Cell *environment) {
    ListBuilder values;
    start_list(&values);
    for (; expressions; expressions = cdr(expressions))
        append(&values, eval(car(expressions), environment));
    return finish_list(&values);
}

static Cell *apply(Cell *procedure, Cell *arguments) {
    if (is(PRIMITIVE, procedure))
        return procedure->primitive(arguments);
    if (!is(CLOSURE, procedure))
        fail("expected a procedure", "");
    Cell *environment = procedure->environment, *parameters = car(procedure->code);
    for (; parameters && arguments; parameters = cdr(parameters), arguments = cdr(arguments))
        environment = bind(car(parameters), car(arguments), environment);
    if (parameters || arguments)
        fail("wrong number of arguments", "");
    return eval_body(cdr(procedure->code), environment);
}

/* The caller keeps both arguments reachable. */
static Cell *eval(Cell *expression, Cell *environment) {
    if (is(SYMBOL, expression))
        return look_up(expression, environment);
    if (!is(PAIR, expression))
        return expression;
    Cell *procedure = eval(expression->car, environment);
    if (is(SPECIAL_FORM, procedure))
        return procedure->special_form(expression->cdr, environment);
    protect(procedure);
    Cell *result = apply(procedure, protect(eval_each(expression->cdr, environment)));
    unprotect(2);
    return result;
}

/* ---- Special forms ---- */

static Cell *form_quote(Cell *arguments, Cell *environment) {
    (void)environment;
    return car(arguments);
}

static Cell *form_if(Cell *arguments, Cell *environment) {
    Cell *branches = cdr(arguments);
    return eval(eval(car(arguments), environment) ? car(branches) : second(branches), environment);
}

static Cell *form_and(Cell *arguments, Cell *environment) {
    Cell *result = truth;
    for (; result && arguments; arguments = cdr(arguments))
        result = eval(car(arguments), environment);
    return result;
}

static Cell *form_or(Cell *arguments, Cell *environment) {
    Cell *result = NULL;
    for (; !result && arguments; arguments = cdr(arguments))
        result = eval(car(arguments), environment);
    return result;
}

static Cell *form_let(Cell *arguments, Cell *environment) {
    Cell *inner = environment;
    for (Cell *bindings = car(arguments); bindings; bindings = cdr(bindings)) {
        protect(inner);
        Cell *value = eval(second(car(bindings)), environment);
        unprotect(1);
        inner = bind(car(car(bindings)), value, inner);
    }
    return eval_body(cdr(arguments), inner);
}

/* (define name value) or (define (name . parameters) . body) */
static Cell *form_define(Cell *arguments, Cell *environment) {
    Cell *target = car(arguments);
    if (is(PAIR, target))
        set_global(target->car, new_closure(cons(target->cdr, cdr(arguments)), environment));
    else
        set_global(target, eval(second(arguments), environment));
    return NULL;
}

static const struct {
    const char *name;
    SpecialForm *function;
} special_forms[] = {
    {"quote", form_quote}, {"if", form_if},         {"and", form_and},       {"or", form_or},
    {"let", form_let},     {"lambda", new_closure}, {"define", form_define},
};

/* ---- Primitives ---- */

static Cell *boolean(bool condition) { return condition ? truth : NULL; }

static Cell *primitive_car(Cell *arguments) { return car(car(arguments)); }
static Cell *primitive_cdr(Cell *arguments) { return cdr(car(arguments)); }
static Cell *primitive_cons(Cell *arguments) { return cons(car(arguments), second(arguments)); }
static Cell *primitive_null(Cell *arguments) { return boolean(!car(arguments)); }

static Cell *primitive_add(Cell *arguments) {
    long sum = 0;
    for (; arguments; arguments = cdr(arguments))
        sum += number_of(car(arguments));
    return new_number(sum);
}

static Cell *primitive_subtract(Cell *arguments) {
    return new_number(number_of(car(arguments)) - number_of(second(arguments)));
}

static Cell *primitive_equal(Cell *arguments) {
    return boolean(number_of(car(arguments)) == number_of(second(arguments)));
}

static Cell *primitive_less(Cell *arguments) {
    return boolean(number_of(car(arguments)) < number_of(second(arguments)));
}

static Cell *primitive_print(Cell *arguments) {
    print(car(arguments));
    printf("\n");
    return car(arguments);
}

static const struct {
    const char *name;
    Primitive *function;
} primitives[] = {
    {"car", primitive_car},    {"cdr", primitive_cdr}, {"cons", primitive_cons},
    {"null?", primitive_null}, {"+", primitive_add},   {"-", primitive_subtract},
    {"=", primitive_equal},    {"<", primitive_less},  {"print", primitive_print},
};

/* ---- Running a program ---- */

static void start_interpreter(void) {
    heap = calloc(HEAP_CELLS, sizeof *heap);
    if (!heap)
        fail("out of memory", "");
    sweep();
    truth = intern("t");
    set_global(truth, truth);
    set_global(intern("nil"), NULL);
    for (size_t i = 0; i < sizeof special_forms / sizeof *special_forms; i++) {
        Cell *name = intern(special_forms[i].name), *cell = new_cell(SPECIAL_FORM, NULL, NULL);
        cell->special_form = special_forms[i].function;
        set_global(name, cell);
    }
    for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++) {
        Cell *name = intern(primitives[i].name), *cell = new_cell(PRIMITIVE, NULL, NULL);
        cell->primitive = primitives[i].function;
        set_global(name, cell);
    }
}

/* Returns the value of the last expression. */
static Cell *run(const char *text) {
    Cell *result = NULL;
    while (peek(&text)) {
        result = eval(protect(read_expression(&text)), NULL);
        unprotect(1);
    }
    return result;
}

/* ---- The check ---- */

/* Each argument has a bit for each square of the current row: its column is still empty, or a
 * queen attacks it along a diagonal. */
static long count_queens(unsigned empty, unsigned rising, unsigned falling) {
    if (!empty)
        return 1;
    long count = 0;
    for (unsigned safe = empty & ~rising & ~falling; safe; safe &= safe - 1) {
        unsigned queen = safe & -safe;
        count += count_queens(empty ^ queen, (rising | queen) << 1, (falling | queen) >> 1);
    }
    return count;
}

int main(int argc, char **argv) {
    char *rest = "";
    long queens = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_QUEENS;
    if (argc > 2 || *rest || queens < MIN_QUEENS || queens > MAX_QUEENS) {
        fprintf(stderr, "usage: lisp [queens, %d to %d]\n", MIN_QUEENS, MAX_QUEENS);
        return 2;
    }
    start_interpreter();
    Cell *board_size = intern("board-size");
    set_global(board_size, new_number(queens));
    long solutions = number_of(run(queens_program));
    printf("%ld queens: %ld solutions, %ld garbage collections\n", queens, solutions, collections);
    bool right = solutions == count_queens((1u << queens) - 1, 0, 0);
    puts(right ? "ok: a count in C agrees" : "WRONG: a count in C disagrees");
    free(heap);
    return !right;
}
