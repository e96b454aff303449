/* compiler: an optimizing compiler for a small part of C, and a machine to run its output.
 *
 * The language has ints, global arrays, functions, blocks, if, while, for and return. Each
 * function in turn is parsed to a tree, lowered to three-address code, improved by a table of
 * passes, given registers by graph coloring, and emitted as machine code.
 *
 * The source is a small library followed by random functions. The check runs the machine code,
 * then evaluates the trees directly: the result and every global must agree.
 * The argument is the number of random functions. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_FUNCTIONS = 16, MIN_FUNCTIONS = 1, MAX_FUNCTIONS = 2000 };
enum { MAX_NAME = 32, MAX_ARGUMENTS = 4, MAX_LOCALS = 64, MEMORY_WORDS = 256, BUCKETS = 256 };

/* Two more registers are held back for operands that were spilled to the stack. */
enum { COLORS = 8, FIRST_SCRATCH = COLORS, SECOND_SCRATCH, MACHINE_REGISTERS };

static _Noreturn void fail(const char *problem) {
    fprintf(stderr, "compiler: %s\n", problem);
    exit(1);
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail("out of memory");
    return memory;
}

/* Returns the array, moved if need be, with room for an element at position `count`. */
static void *grow(void *array, int count, int *capacity, size_t size) {
    if (count < *capacity)
        return array;
    *capacity = 2 * count + 64;
    array = realloc(array, *capacity * size);
    if (!array)
        fail("out of memory");
    return array;
}

/* ---- Operations ---- */

typedef enum {
    /* dest = a op b; those up to OP_NOT_EQUAL commute */
    OP_ADD, OP_MULTIPLY, OP_AND, OP_OR, OP_XOR, OP_EQUAL, OP_NOT_EQUAL,
    OP_SUBTRACT, OP_DIVIDE, OP_REMAINDER, OP_SHIFT_LEFT, OP_SHIFT_RIGHT,
    OP_LESS, OP_LESS_EQUAL, OP_GREATER, OP_GREATER_EQUAL,
    OP_MOVE,         /* dest = a */
    OP_LOAD,         /* dest = memory[target + a] */
    OP_PARAMETER,    /* dest = incoming argument number target */
    OP_RELOAD,       /* dest = stack slot number target */
    /* The rest do more than set dest. */
    OP_STORE,        /* memory[target + a] = b */
    OP_SPILL,        /* stack slot number target = a */
    OP_ARGUMENT,     /* outgoing argument number target = a */
    OP_CALL,         /* dest = the result of function number target */
    OP_RETURN,       /* the result is a */
    OP_JUMP,         /* go to target */
    OP_JUMP_IF_ZERO, /* go to target if a is 0 */
    OP_LABEL,        /* target is here */
    OP_DELETED,
} Op;

static bool is_arithmetic(Op op) { return op < OP_MOVE; }
static bool commutes(Op op) { return op <= OP_NOT_EQUAL; }
static bool has_effect(Op op) { return op >= OP_STORE; }
static bool is_jump(Op op) { return op == OP_JUMP || op == OP_JUMP_IF_ZERO; }
static bool falls_through(Op op) { return op != OP_JUMP && op != OP_RETURN; }

/* Arithmetic wraps at 32 bits and dividing by zero gives zero, so folding is always safe. */
static int32_t calculate(Op op, int64_t a, int64_t b) {
    switch (op) {
    case OP_ADD: return (int32_t)(a + b);
    case OP_MULTIPLY: return (int32_t)(a * b);
    case OP_AND: return (int32_t)(a & b);
    case OP_OR: return (int32_t)(a | b);
    case OP_XOR: return (int32_t)(a ^ b);
    case OP_EQUAL: return a == b;
    case OP_NOT_EQUAL: return a != b;
    case OP_SUBTRACT: return (int32_t)(a - b);
    case OP_DIVIDE: return b ? (int32_t)(a / b) : 0;
    case OP_REMAINDER: return b ? (int32_t)(a % b) : 0;
    case OP_SHIFT_LEFT: return (int32_t)((uint32_t)a << (b & 31));
    case OP_SHIFT_RIGHT: return (int32_t)(a >> (b & 31));
    case OP_LESS: return a < b;
    case OP_LESS_EQUAL: return a <= b;
    case OP_GREATER: return a > b;
    case OP_GREATER_EQUAL: return a >= b;
    default: fail("not an arithmetic operation");
    }
}

/* ---- The lexer ---- */

/* A token of one character is that character. */
enum {
    T_END, T_NUMBER = 128, T_NAME, T_INT, T_IF, T_ELSE, T_WHILE, T_FOR, T_RETURN, T_AND, T_OR,
    T_EQUAL, T_NOT_EQUAL, T_LESS_EQUAL, T_GREATER_EQUAL, T_SHIFT_LEFT, T_SHIFT_RIGHT,
};

typedef struct {
    const char *text;
    int token;
} Spelling;

static const Spelling keywords[] = {
    {"int", T_INT}, {"if", T_IF},         {"else", T_ELSE}, {"while", T_WHILE},
    {"for", T_FOR}, {"return", T_RETURN}, {NULL, T_NAME},
};

static const Spelling digraphs[] = {
    {"&&", T_AND},        {"||", T_OR},          {"==", T_EQUAL},
    {"!=", T_NOT_EQUAL},  {"<=", T_LESS_EQUAL},  {">=", T_GREATER_EQUAL},
    {"<<", T_SHIFT_LEFT}, {">>", T_SHIFT_RIGHT}, {NULL, T_END},
};

typedef struct {
    char text[MAX_NAME];
} Name;

static struct {
    const char *next;
    int line;
    int token;      /* the one that the parser is looking at */
    int32_t number; /* of the latest T_NUMBER */
    Name name;      /* of the latest T_NAME */
} lexer;

static _Noreturn void reject(const char *problem) {
    fprintf(stderr, "compiler: line %d: %s\n", lexer.line, problem);
    exit(1);
}

static int scan_number(void) {
    int64_t number = 0;
    while (isdigit((unsigned char)*lexer.next)) {
        number = 10 * number + (*lexer.next++ - '0');
        if (number > INT32_MAX)
            reject("number too large");
    }
    lexer.number = (int32_t)number;
    return T_NUMBER;
}

static int scan_word(void) {
    int length = 0;
    while (isalnum((unsigned char)*lexer.next) || *lexer.next == '_') {
        if (length == MAX_NAME - 1)
            reject("name too long");
        lexer.name.text[length++] = *lexer.next++;
    }
    lexer.name.text[length] = '\0';
    const Spelling *keyword = keywords;
    while (keyword->text && strcmp(keyword->text, lexer.name.text) != 0)
        keyword++;
    return keyword->token;
}

static int scan_punctuation(void) {
    for (const Spelling *digraph = digraphs; digraph->text; digraph++)
        if (lexer.next[0] == digraph->text[0] && lexer.next[1] == digraph->text[1]) {
            lexer.next += 2;
            return digraph->token;
        }
    return *lexer.next++;
}

static void advance(void) {
    for (; isspace((unsigned char)*lexer.next); lexer.next++)
        lexer.line += *lexer.next == '\n';
    unsigned char first = *lexer.next;
    if (!first)
        lexer.token = T_END;
    else if (isdigit(first))
        lexer.token = scan_number();
    else if (isalpha(first) || first == '_')
        lexer.token = scan_word();
    else
        lexer.token = scan_punctuation();
}

static bool accept(int token) {
    if (lexer.token != token)
        return false;
    advance();
    return true;
}

static void expect(int token) {
    if (!accept(token))
        reject("syntax error");
}

static Name expect_name(void) {
    Name name = lexer.name;
    expect(T_NAME);
    return name;
}

/* ---- Symbols ---- */

typedef enum { LOCAL, GLOBAL, ARRAY, FUNCTION } Storage;

typedef struct Symbol {
    Name name;
    Storage storage;
    int place; /* a local's number, a global's address or a function's number */
    int depth;
    struct Symbol *next_in_bucket, *declared_before;
} Symbol;

/* The newest symbol comes first in its bucket, so it hides an outer one of the same name. */
static Symbol *buckets[BUCKETS], *newest_symbol;
static int scope_depth;

static Symbol **bucket_of(const char *name) {
    unsigned hash = 0;
    for (; *name; name++)
        hash = 31 * hash + (unsigned char)*name;
    return &buckets[hash % BUCKETS];
}

static Symbol *find_symbol(const char *name) {
    Symbol *symbol = *bucket_of(name);
    while (symbol && strcmp(symbol->name.text, name) != 0)
        symbol = symbol->next_in_bucket;
    return symbol;
}

static void declare(const Name *name, Storage storage, int place) {
    Symbol *hidden = find_symbol(name->text), **bucket = bucket_of(name->text);
    if (hidden && hidden->depth == scope_depth)
        reject("name declared twice");
    Symbol *symbol = allocate(1, sizeof *symbol);
    *symbol = (Symbol){*name, storage, place, scope_depth, *bucket, newest_symbol};
    *bucket = newest_symbol = symbol;
}

static void open_scope(void) { scope_depth++; }

static void close_scope(void) {
    while (newest_symbol && newest_symbol->depth == scope_depth) {
        Symbol *symbol = newest_symbol;
        newest_symbol = symbol->declared_before;
        *bucket_of(symbol->name.text) = symbol->next_in_bucket;
        free(symbol);
    }
    scope_depth--;
}

/* ---- The parser ---- */

typedef enum {
    N_NUMBER,  /* value */
    N_LOCAL,   /* local number value */
    N_GLOBAL,  /* memory[value + left] */
    N_BINARY,  /* left op right, where value is the Op */
    N_AND,     /* left && right */
    N_OR,      /* left || right */
    N_CALL,    /* function number value, on the list of arguments at left */
    N_ASSIGN,  /* left = right; */
    N_DISCARD, /* left; */
    N_BLOCK,   /* the list of statements at left */
    N_IF,      /* if (test) left else right */
    N_LOOP,    /* for (; test; right) left */
    N_RETURN,  /* return left; */
} Kind;

typedef struct Node {
    Kind kind;
    int32_t value;
    struct Node *test, *left, *right, *next;
} Node;

typedef struct {
    int parameters, locals; /* the parameters are the first locals */
    Node *body;
    int entry, stack_slots; /* of its machine code */
} Function;

static Function *functions;
static int function_count, function_capacity, memory_used;

static Node *new_node(Kind kind, int32_t value, Node *left, Node *right) {
    Node *node = allocate(1, sizeof *node);
    *node = (Node){.kind = kind, .value = value, .left = left, .right = right};
    return node;
}

static Node *new_number(int32_t value) { return new_node(N_NUMBER, value, NULL, NULL); }

static void free_tree(Node *node) {
    while (node) {
        Node *next = node->next;
        free_tree(node->test);
        free_tree(node->left);
        free_tree(node->right);
        free(node);
        node = next;
    }
}

static Node *parse_expression(void);

static Node *parse_enclosed(int open, int close) {
    expect(open);
    Node *inside = parse_expression();
    expect(close);
    return inside;
}

static Node *parse_call(int function) {
    Node *call = new_node(N_CALL, function, NULL, NULL), **end = &call->left;
    expect('(');
    for (int i = 0; i < functions[function].parameters; i++, end = &(*end)->next) {
        if (i > 0)
            expect(',');
        *end = parse_expression();
    }
    expect(')');
    return call;
}

static Node *parse_operand(void) {
    int32_t number = lexer.number;
    if (accept(T_NUMBER))
        return new_number(number);
    if (accept('-'))
        return new_node(N_BINARY, OP_SUBTRACT, new_number(0), parse_operand());
    if (accept('!'))
        return new_node(N_BINARY, OP_EQUAL, parse_operand(), new_number(0));
    if (lexer.token == '(')
        return parse_enclosed('(', ')');
    Name name = expect_name();
    const Symbol *symbol = find_symbol(name.text);
    if (!symbol)
        reject("undeclared name");
    switch (symbol->storage) {
    case LOCAL: return new_node(N_LOCAL, symbol->place, NULL, NULL);
    case GLOBAL: return new_node(N_GLOBAL, symbol->place, new_number(0), NULL);
    case ARRAY: return new_node(N_GLOBAL, symbol->place, parse_enclosed('[', ']'), NULL);
    default: return parse_call(symbol->place);
    }
}

/* By token; any other token has precedence 0. */
static const struct {
    int precedence;
    Kind kind;
    Op op;
} operators[256] = {
    [T_OR] = {.precedence = 1, .kind = N_OR},
    [T_AND] = {.precedence = 2, .kind = N_AND},
    ['|'] = {3, N_BINARY, OP_OR},
    ['^'] = {4, N_BINARY, OP_XOR},
    ['&'] = {5, N_BINARY, OP_AND},
    [T_EQUAL] = {6, N_BINARY, OP_EQUAL},
    [T_NOT_EQUAL] = {6, N_BINARY, OP_NOT_EQUAL},
    ['<'] = {7, N_BINARY, OP_LESS},
    ['>'] = {7, N_BINARY, OP_GREATER},
    [T_LESS_EQUAL] = {7, N_BINARY, OP_LESS_EQUAL},
    [T_GREATER_EQUAL] = {7, N_BINARY, OP_GREATER_EQUAL},
    [T_SHIFT_LEFT] = {8, N_BINARY, OP_SHIFT_LEFT},
    [T_SHIFT_RIGHT] = {8, N_BINARY, OP_SHIFT_RIGHT},
    ['+'] = {9, N_BINARY, OP_ADD},
    ['-'] = {9, N_BINARY, OP_SUBTRACT},
    ['*'] = {10, N_BINARY, OP_MULTIPLY},
    ['/'] = {10, N_BINARY, OP_DIVIDE},
    ['%'] = {10, N_BINARY, OP_REMAINDER},
};

/* Takes the operators that bind more tightly than the given precedence. */
static Node *parse_above(int precedence) {
    Node *left = parse_operand();
    while (operators[lexer.token].precedence > precedence) {
        int token = lexer.token;
        advance();
        Node *right = parse_above(operators[token].precedence);
        left = new_node(operators[token].kind, operators[token].op, left, right);
    }
    return left;
}

static Node *parse_expression(void) { return parse_above(0); }

static int declare_local(Function *function, const Name *name) {
    if (function->locals == MAX_LOCALS)
        reject("too many locals");
    declare(name, LOCAL, function->locals);
    return function->locals++;
}

/* A declaration, an assignment or an expression. Every local starts with a value. */
static Node *parse_simple_statement(Function *function) {
    if (accept(T_INT)) {
        Name name = expect_name();
        Node *value = accept('=') ? parse_expression() : new_number(0);
        Node *local = new_node(N_LOCAL, declare_local(function, &name), NULL, NULL);
        return new_node(N_ASSIGN, 0, local, value);
    }
    Node *left = parse_expression();
    if (!accept('='))
        return new_node(N_DISCARD, 0, left, NULL);
    if (left->kind != N_LOCAL && left->kind != N_GLOBAL)
        reject("cannot assign to that");
    return new_node(N_ASSIGN, 0, left, parse_expression());
}

static Node *parse_statement(Function *function);

static Node *parse_block(Function *function) {
    Node *block = new_node(N_BLOCK, 0, NULL, NULL);
    expect('{');
    open_scope();
    for (Node **end = &block->left; !accept('}'); end = &(*end)->next)
        *end = parse_statement(function);
    close_scope();
    return block;
}

static Node *parse_for(Function *function) {
    open_scope();
    expect('(');
    Node *start = parse_simple_statement(function);
    Node *loop = start->next = new_node(N_LOOP, 0, NULL, NULL);
    loop->test = parse_enclosed(';', ';');
    loop->right = parse_simple_statement(function);
    expect(')');
    loop->left = parse_block(function);
    close_scope();
    return new_node(N_BLOCK, 0, start, NULL);
}

static Node *parse_statement(Function *function) {
    Node *node;
    if (lexer.token == '{') {
        node = parse_block(function);
    } else if (accept(T_FOR)) {
        node = parse_for(function);
    } else if (accept(T_WHILE)) {
        node = new_node(N_LOOP, 0, NULL, NULL);
        node->test = parse_enclosed('(', ')');
        node->left = parse_block(function);
    } else if (accept(T_IF)) {
        node = new_node(N_IF, 0, NULL, NULL);
        node->test = parse_enclosed('(', ')');
        node->left = parse_block(function);
        if (accept(T_ELSE))
            node->right = parse_block(function);
    } else {
        node = accept(T_RETURN) ? new_node(N_RETURN, 0, parse_expression(), NULL)
                                : parse_simple_statement(function);
        expect(';');
    }
    return node;
}

static Function *parse_function(const Name *name) {
    functions = grow(functions, function_count, &function_capacity, sizeof *functions);
    declare(name, FUNCTION, function_count);
    Function *function = &functions[function_count++];
    *function = (Function){0};
    open_scope();
    for (; !accept(')'); function->parameters++) {
        if (function->parameters == MAX_ARGUMENTS)
            reject("too many parameters");
        if (function->parameters > 0)
            expect(',');
        expect(T_INT);
        Name parameter = expect_name();
        declare_local(function, &parameter);
    }
    function->body = parse_block(function);
    close_scope();
    return function;
}

static void parse_global(const Name *name) {
    bool is_array = accept('[');
    int words = is_array ? lexer.number : 1;
    if (is_array) {
        expect(T_NUMBER);
        expect(']');
    }
    expect(';');
    if (words > MEMORY_WORDS - memory_used)
        reject("too many globals");
    declare(name, is_array ? ARRAY : GLOBAL, memory_used);
    memory_used += words;
}

/* ---- Three-address code ---- */

enum { NONE = -1 };

typedef struct {
    enum { ABSENT, CONSTANT, REGISTER } kind;
    int32_t value;
} Operand;

typedef struct {
    Op op;
    int dest; /* a register, or NONE */
    Operand a, b;
    int target;
} Instruction;

/* Until emission there are as many registers as needed, and local n lives in register n. */
typedef struct {
    Instruction *at;
    int count, capacity;
    int registers, labels;
} Code;

static const Operand nothing = {ABSENT, 0};

static Operand constant(int32_t value) { return (Operand){CONSTANT, value}; }
static Operand in_register(int number) { return (Operand){REGISTER, number}; }

static void append(Code *code, Op op, int dest, Operand a, Operand b, int target) {
    code->at = grow(code->at, code->count, &code->capacity, sizeof *code->at);
    code->at[code->count++] = (Instruction){op, dest, a, b, target};
}

static Operand append_value(Code *code, Op op, Operand a, Operand b, int target) {
    append(code, op, code->registers, a, b, target);
    return in_register(code->registers++);
}

static void append_move(Code *code, int dest, Operand a) {
    append(code, OP_MOVE, dest, a, nothing, 0);
}

static void append_effect(Code *code, Op op, Operand a, int target) {
    append(code, op, NONE, a, nothing, target);
}

static Operand lower_expression(Code *code, const Node *node);

static Operand lower_short_circuit(Code *code, const Node *node) {
    int result = code->registers++, done = code->labels++;
    append_move(code, result, constant(node->kind == N_OR));
    Operand undecided = lower_expression(code, node->left);
    if (node->kind == N_OR)
        undecided = append_value(code, OP_EQUAL, undecided, constant(0), 0);
    append_effect(code, OP_JUMP_IF_ZERO, undecided, done);
    append(code, OP_NOT_EQUAL, result, lower_expression(code, node->right), constant(0), 0);
    append_effect(code, OP_LABEL, nothing, done);
    return in_register(result);
}

/* All arguments are computed before any is passed, because one may contain a call. */
static Operand lower_call(Code *code, const Node *node) {
    Operand arguments[MAX_ARGUMENTS];
    int count = 0;
    for (const Node *argument = node->left; argument; argument = argument->next)
        arguments[count++] = lower_expression(code, argument);
    for (int i = 0; i < count; i++)
        append_effect(code, OP_ARGUMENT, arguments[i], i);
    return append_value(code, OP_CALL, nothing, nothing, node->value);
}

static Operand lower_expression(Code *code, const Node *node) {
    switch (node->kind) {
    case N_NUMBER: return constant(node->value);
    case N_LOCAL: return in_register(node->value);
    case N_GLOBAL:
        return append_value(code, OP_LOAD, lower_expression(code, node->left), nothing,
                            node->value);
    case N_BINARY: {
        Operand left = lower_expression(code, node->left);
        return append_value(code, node->value, left, lower_expression(code, node->right), 0);
    }
    case N_CALL: return lower_call(code, node);
    default: return lower_short_circuit(code, node);
    }
}

static void lower_statements(Code *code, const Node *node) {
    for (; node; node = node->next)
        switch (node->kind) {
        case N_ASSIGN: {
            Operand value = lower_expression(code, node->right);
            if (node->left->kind == N_LOCAL)
                append_move(code, node->left->value, value);
            else
                append(code, OP_STORE, NONE, lower_expression(code, node->left->left), value,
                       node->left->value);
            break;
        }
        case N_IF: {
            int otherwise = code->labels++, done = code->labels++;
            append_effect(code, OP_JUMP_IF_ZERO, lower_expression(code, node->test), otherwise);
            lower_statements(code, node->left);
            append_effect(code, OP_JUMP, nothing, done);
            append_effect(code, OP_LABEL, nothing, otherwise);
            lower_statements(code, node->right);
            append_effect(code, OP_LABEL, nothing, done);
            break;
        }
        case N_LOOP: {
            int top = code->labels++, done = code->labels++;
            append_effect(code, OP_LABEL, nothing, top);
            append_effect(code, OP_JUMP_IF_ZERO, lower_expression(code, node->test), done);
            lower_statements(code, node->left);
            lower_statements(code, node->right);
            append_effect(code, OP_JUMP, nothing, top);
            append_effect(code, OP_LABEL, nothing, done);
            break;
        }
        case N_RETURN: append_effect(code, OP_RETURN, lower_expression(code, node->left), 0); break;
        case N_BLOCK: lower_statements(code, node->left); break;
        default: lower_expression(code, node->left);
        }
}

static Code lower_function(const Function *function) {
    Code code = {.registers = function->locals};
    for (int i = 0; i < function->parameters; i++)
        append(&code, OP_PARAMETER, i, nothing, nothing, i);
    lower_statements(&code, function->body);
    append_effect(&code, OP_RETURN, constant(0), 0);
    return code;
}

/* ---- Basic blocks and liveness ---- */

/* A set of registers is an array of words, with a bit for each. */
typedef uint32_t Word;
enum { WORD_BITS = 32 };

static bool has(const Word *set, unsigned r) { return set[r / WORD_BITS] >> r % WORD_BITS & 1; }
static void include(Word *set, unsigned r) { set[r / WORD_BITS] |= (Word)1 << r % WORD_BITS; }
static void exclude(Word *set, unsigned r) { set[r / WORD_BITS] &= ~((Word)1 << r % WORD_BITS); }

/* The first member from r on, or NONE. */
static int next_member(const Word *set, int words, unsigned r) {
    while (r / WORD_BITS < (unsigned)words) {
        Word rest = set[r / WORD_BITS] >> r % WORD_BITS;
        if (rest) {
            for (; !(rest & 1); rest >>= 1)
                r++;
            return r;
        }
        r = (r | (WORD_BITS - 1)) + 1;
    }
    return NONE;
}

typedef struct {
    int start, end; /* its instructions are start to end - 1 */
    int successor[2], successors;
    bool reachable;
    Word *live_in, *live_out;
} Block;

typedef struct {
    Block *blocks;
    int count;
    Word *sets; /* the storage of every block's sets */
    int words;  /* in one set */
} Graph;

static bool starts_block(const Code *code, int i) {
    return i == 0 || code->at[i].op == OP_LABEL || is_jump(code->at[i - 1].op) ||
           code->at[i - 1].op == OP_RETURN;
}

static Graph find_blocks(const Code *code) {
    Graph graph = {.blocks = allocate(code->count, sizeof(Block))};
    int *block_of_label = allocate(code->labels, sizeof(int));
    for (int i = 0; i < code->count; i++) {
        if (starts_block(code, i))
            graph.blocks[graph.count++].start = i;
        graph.blocks[graph.count - 1].end = i + 1;
        if (code->at[i].op == OP_LABEL)
            block_of_label[code->at[i].target] = graph.count - 1;
    }
    for (int b = 0; b < graph.count; b++) {
        Block *block = &graph.blocks[b];
        const Instruction *last = &code->at[block->end - 1];
        if (is_jump(last->op))
            block->successor[block->successors++] = block_of_label[last->target];
        if (falls_through(last->op))
            block->successor[block->successors++] = b + 1;
    }
    free(block_of_label);
    return graph;
}

static void free_graph(Graph *graph) {
    free(graph->blocks);
    free(graph->sets);
}

/* Turns the registers live after an instruction into those live before it. */
static void step_back(Word *live, const Instruction *instruction) {
    if (instruction->dest != NONE)
        exclude(live, instruction->dest);
    if (instruction->a.kind == REGISTER)
        include(live, instruction->a.value);
    if (instruction->b.kind == REGISTER)
        include(live, instruction->b.value);
}

/* A register is live where some path goes on to read it before writing it. Facts flow
 * backward, so visiting the blocks last to first settles soonest. */
static Graph find_liveness(const Code *code) {
    Graph graph = find_blocks(code);
    int words = graph.words = code->registers / WORD_BITS + 1;
    graph.sets = allocate(2 * graph.count * words, sizeof(Word));
    for (int b = 0; b < graph.count; b++) {
        graph.blocks[b].live_in = graph.sets + 2 * b * words;
        graph.blocks[b].live_out = graph.blocks[b].live_in + words;
    }
    Word *live = allocate(words, sizeof(Word));
    for (bool changed = true; changed;) {
        changed = false;
        for (int b = graph.count - 1; b >= 0; b--) {
            Block *block = &graph.blocks[b];
            for (int s = 0; s < block->successors; s++)
                for (int w = 0; w < words; w++)
                    block->live_out[w] |= graph.blocks[block->successor[s]].live_in[w];
            memcpy(live, block->live_out, words * sizeof(Word));
            for (int i = block->end - 1; i >= block->start; i--)
                step_back(live, &code->at[i]);
            for (int w = 0; w < words; w++)
                if (live[w] != block->live_in[w]) {
                    block->live_in[w] = live[w];
                    changed = true;
                }
        }
    }
    free(live);
    return graph;
}

/* ---- Optimization ---- */

/* Passes mark instructions and then call this. Returns how many went. */
static int remove_deleted(Code *code) {
    int kept = 0, before = code->count;
    for (int i = 0; i < before; i++)
        if (code->at[i].op != OP_DELETED)
            code->at[kept++] = code->at[i];
    code->count = kept;
    return before - kept;
}

static int substitute(Operand *operand, const Operand *known) {
    if (operand->kind != REGISTER || known[operand->value].kind != CONSTANT)
        return 0;
    *operand = known[operand->value];
    return 1;
}

/* No register is read before it is written, so one that is only ever given one constant holds
 * that constant everywhere. */
static int propagate_constants(Code *code) {
    Operand *known = allocate(code->registers, sizeof *known);
    for (int i = 0; i < code->count; i++) {
        const Instruction *instruction = &code->at[i];
        int dest = instruction->dest;
        if (dest != NONE) {
            bool first_is_move = known[dest].kind == ABSENT && instruction->op == OP_MOVE;
            known[dest] = first_is_move ? instruction->a : in_register(dest);
        }
    }
    int changes = 0;
    for (int i = 0; i < code->count; i++)
        changes += substitute(&code->at[i].a, known) + substitute(&code->at[i].b, known);
    free(known);
    return changes;
}

static void make_move(Instruction *instruction, Operand source) {
    *instruction = (Instruction){OP_MOVE, instruction->dest, source, nothing, 0};
}

/* Applies the laws of arithmetic to one instruction; returns whether it became cheaper. */
static bool fold(Instruction *instruction) {
    Op op = instruction->op;
    Operand a = instruction->a, b = instruction->b;
    if (a.kind == CONSTANT && commutes(op)) {
        a = instruction->b;
        b = instruction->a;
    }
    if (b.kind != CONSTANT)
        return false;
    bool scales = op == OP_MULTIPLY || op == OP_DIVIDE;
    bool ignores_zero = op == OP_ADD || op == OP_SUBTRACT || op == OP_OR || op == OP_XOR ||
                        op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    if (a.kind == CONSTANT) {
        make_move(instruction, constant(calculate(op, a.value, b.value)));
    } else if ((b.value == 0 && ignores_zero) || (b.value == 1 && scales)) {
        make_move(instruction, a);
    } else if (b.value == 0 && (scales || op == OP_AND)) {
        make_move(instruction, b);
    } else if (op == OP_MULTIPLY && b.value > 0 && (b.value & (b.value - 1)) == 0) {
        int shift = 0;
        while (b.value >> shift > 1)
            shift++;
        *instruction = (Instruction){OP_SHIFT_LEFT, instruction->dest, a, constant(shift), 0};
    } else {
        return false;
    }
    return true;
}

static int fold_constants(Code *code) {
    int changes = 0;
    for (int i = 0; i < code->count; i++)
        if (is_arithmetic(code->at[i].op))
            changes += fold(&code->at[i]);
    return changes;
}

/* Value numbering gives equal numbers to the values in a block that must be equal. */
typedef struct {
    Op op;
    int left, right, target; /* with op, what makes two values the same */
    Operand home;            /* the constant, or a register that has held the value */
    int next_in_bucket;
} Value;

typedef struct {
    Value *values;
    int count;
    int first; /* lower numbers belong to earlier blocks, and mean nothing in this one */
    int *in_register;
    int buckets[BUCKETS];
} Numbering;

static int new_value(Numbering *numbering, Operand home) {
    numbering->values[numbering->count].home = home;
    return numbering->count++;
}

static int find_value(Numbering *numbering, Op op, int left, int right, int target) {
    unsigned hash = ((op * 31u + left) * 31u + right) * 31u + target;
    int *bucket = &numbering->buckets[hash % BUCKETS];
    for (int v = *bucket; v >= numbering->first; v = numbering->values[v].next_in_bucket) {
        const Value *value = &numbering->values[v];
        if (value->op == op && value->left == left && value->right == right &&
            value->target == target)
            return v;
    }
    numbering->values[numbering->count] = (Value){op, left, right, target, nothing, *bucket};
    return *bucket = numbering->count++;
}

static bool is_at_home(const Numbering *numbering, int v) {
    Operand home = numbering->values[v].home;
    return home.kind == REGISTER ? numbering->in_register[home.value] == v : home.kind == CONSTANT;
}

/* Returns the operand's number. Reading it from its home instead leaves copies unused. */
static int number_operand(Numbering *numbering, Operand *operand, int *changes) {
    if (operand->kind == ABSENT)
        return NONE;
    if (operand->kind == CONSTANT) {
        int v = find_value(numbering, OP_MOVE, NONE, NONE, operand->value);
        numbering->values[v].home = *operand;
        return v;
    }
    int *held = &numbering->in_register[operand->value];
    if (*held < numbering->first)
        *held = new_value(numbering, *operand);
    Operand home = numbering->values[*held].home;
    if (is_at_home(numbering, *held) && (home.kind == CONSTANT || home.value != operand->value)) {
        *operand = home;
        ++*changes;
    }
    return *held;
}

/* Local common subexpression elimination, with copy and constant propagation. */
static int number_values(Code *code) {
    /* An instruction brings at most three new values. Number 0 stands for unknown. */
    Numbering numbering = {
        .values = allocate(3 * code->count + 1, sizeof(Value)),
        .count = 1,
        .in_register = allocate(code->registers, sizeof(int)),
    };
    int changes = 0, memory_version = 0;
    for (int i = 0; i < code->count; i++) {
        Instruction *instruction = &code->at[i];
        Op op = instruction->op;
        if (starts_block(code, i))
            numbering.first = numbering.count;
        int a = number_operand(&numbering, &instruction->a, &changes);
        int b = number_operand(&numbering, &instruction->b, &changes);
        if (op == OP_STORE || op == OP_CALL)
            memory_version++;
        if (instruction->dest == NONE)
            continue;
        int result;
        if (op == OP_MOVE)
            result = a;
        else if (op == OP_LOAD)
            result = find_value(&numbering, op, a, memory_version, instruction->target);
        else if (!is_arithmetic(op))
            result = new_value(&numbering, nothing);
        else if (commutes(op) && a > b)
            result = find_value(&numbering, op, b, a, 0);
        else
            result = find_value(&numbering, op, a, b, 0);
        if (!is_at_home(&numbering, result)) {
            numbering.values[result].home = in_register(instruction->dest);
        } else if (op != OP_MOVE) {
            make_move(instruction, numbering.values[result].home);
            changes++;
        }
        numbering.in_register[instruction->dest] = result;
    }
    free(numbering.in_register);
    free(numbering.values);
    return changes;
}

static bool jumps_to_next(const Code *code, int i) {
    for (int next = i + 1; next < code->count && code->at[next].op == OP_LABEL; next++)
        if (code->at[next].target == code->at[i].target)
            return true;
    return false;
}

/* Settles tests of constants, and drops needless jumps and labels, which joins blocks. */
static int simplify_jumps(Code *code) {
    bool *used = allocate(code->labels, sizeof *used);
    int settled = 0;
    for (int i = 0; i < code->count; i++) {
        Instruction *jump = &code->at[i];
        if (!is_jump(jump->op))
            continue;
        if (jumps_to_next(code, i) || (jump->a.kind == CONSTANT && jump->a.value != 0)) {
            jump->op = OP_DELETED;
            continue;
        }
        if (jump->a.kind == CONSTANT) {
            jump->op = OP_JUMP;
            jump->a = nothing;
            settled++;
        }
        used[jump->target] = true;
    }
    for (int i = 0; i < code->count; i++)
        if (code->at[i].op == OP_LABEL && !used[code->at[i].target])
            code->at[i].op = OP_DELETED;
    free(used);
    return settled + remove_deleted(code);
}

static void reach(Graph *graph, int b) {
    Block *block = &graph->blocks[b];
    if (block->reachable)
        return;
    block->reachable = true;
    for (int s = 0; s < block->successors; s++)
        reach(graph, block->successor[s]);
}

static int remove_unreachable(Code *code) {
    Graph graph = find_blocks(code);
    reach(&graph, 0);
    for (int b = 0; b < graph.count; b++)
        if (!graph.blocks[b].reachable)
            for (int i = graph.blocks[b].start; i < graph.blocks[b].end; i++)
                code->at[i].op = OP_DELETED;
    free_graph(&graph);
    return remove_deleted(code);
}

static int remove_dead_code(Code *code) {
    Graph graph = find_liveness(code);
    for (int b = 0; b < graph.count; b++) {
        Word *live = graph.blocks[b].live_out;
        for (int i = graph.blocks[b].end - 1; i >= graph.blocks[b].start; i--) {
            Instruction *instruction = &code->at[i];
            if (has_effect(instruction->op) || has(live, instruction->dest))
                step_back(live, instruction);
            else
                instruction->op = OP_DELETED;
        }
    }
    free_graph(&graph);
    return remove_deleted(code);
}

static const struct {
    const char *name;
    int (*run)(Code *code); /* returns the number of changes */
} passes[] = {
    {"constants", propagate_constants},
    {"folding", fold_constants},
    {"numbering", number_values},
    {"jumps", simplify_jumps},
    {"unreachable", remove_unreachable},
    {"dead", remove_dead_code},
};

enum { PASSES = sizeof passes / sizeof *passes, MAX_ROUNDS = 10 };

static struct {
    int lowered, changes[PASSES], spilled;
} totals;

/* Each pass makes work for the others, so they go round until none finds any. */
static void optimize(Code *code) {
    bool changed = true;
    for (int round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = false;
        for (int p = 0; p < PASSES; p++) {
            int changes = passes[p].run(code);
            totals.changes[p] += changes;
            changed |= changes > 0;
        }
    }
}

/* ---- Register allocation ---- */

/* A register of the three-address code, as a node of the interference graph. */
typedef struct {
    Word *neighbors; /* the registers that hold a value at the same time */
    int degree;      /* how many of them are still in the graph */
    int mentions;    /* what spilling it would cost */
    int partner;     /* a register that it is copied to or from, or NONE */
    bool in_graph;
    int color; /* its machine register, or NONE */
    int slot;  /* its place on the stack, if it has no color */
} Variable;

static void interfere(Variable *variables, int r, int s) {
    if (r == s || has(variables[r].neighbors, s))
        return;
    include(variables[r].neighbors, s);
    include(variables[s].neighbors, r);
    variables[r].degree++;
    variables[s].degree++;
}

static void mention(Variable *variables, Operand operand) {
    if (operand.kind == REGISTER) {
        variables[operand.value].mentions++;
        variables[operand.value].in_graph = true;
    }
}

static void find_interference(const Code *code, Graph *graph, Variable *variables) {
    int words = graph->words;
    for (int b = 0; b < graph->count; b++) {
        Word *live = graph->blocks[b].live_out;
        for (int i = graph->blocks[b].end - 1; i >= graph->blocks[b].start; i--) {
            const Instruction *instruction = &code->at[i];
            int dest = instruction->dest, source = NONE;
            /* The two ends of a copy are equal, so they may share a register. */
            if (instruction->op == OP_MOVE && instruction->a.kind == REGISTER) {
                source = variables[dest].partner = instruction->a.value;
                variables[source].partner = dest;
            }
            if (dest != NONE) {
                mention(variables, in_register(dest));
                for (int r = -1; (r = next_member(live, words, r + 1)) != NONE;)
                    if (r != source)
                        interfere(variables, dest, r);
            }
            mention(variables, instruction->a);
            mention(variables, instruction->b);
            step_back(live, instruction);
        }
    }
}

/* One with too few neighbors to run out of colors, or else the cheapest to spill. */
static int choose_to_remove(const Variable *variables, int count) {
    int best = NONE;
    for (int r = 0; r < count; r++) {
        const Variable *variable = &variables[r];
        if (!variable->in_graph)
            continue;
        if (variable->degree < COLORS)
            return r;
        if (best == NONE || variable->mentions * variables[best].degree <
                                variables[best].mentions * variable->degree)
            best = r;
    }
    return best;
}

/* Prefers the partner's color, which makes the copy between them vanish. */
static int choose_color(const Variable *variables, int words, const Variable *variable) {
    bool taken[COLORS] = {false};
    for (int r = -1; (r = next_member(variable->neighbors, words, r + 1)) != NONE;)
        if (variables[r].color != NONE)
            taken[variables[r].color] = true;
    int preferred = variable->partner == NONE ? NONE : variables[variable->partner].color;
    if (preferred != NONE && !taken[preferred])
        return preferred;
    for (int color = 0; color < COLORS; color++)
        if (!taken[color])
            return color;
    return NONE;
}

/* Chaitin's coloring with Briggs's optimism: takes the graph apart, then colors the nodes in the
 * opposite order, and spills only those that find no color left. */
static Variable *allocate_registers(const Code *code, Function *function) {
    Graph graph = find_liveness(code);
    int count = code->registers, words = graph.words;
    Variable *variables = allocate(count, sizeof *variables);
    Word *matrix = allocate(count * words, sizeof(Word));
    for (int r = 0; r < count; r++)
        variables[r] = (Variable){.neighbors = matrix + r * words, .partner = NONE, .color = NONE};
    find_interference(code, &graph, variables);

    int *removed = allocate(count, sizeof(int)), removed_count = 0;
    for (int r; (r = choose_to_remove(variables, count)) != NONE;) {
        variables[r].in_graph = false;
        removed[removed_count++] = r;
        for (int s = -1; (s = next_member(variables[r].neighbors, words, s + 1)) != NONE;)
            variables[s].degree--;
    }
    while (removed_count > 0) {
        Variable *variable = &variables[removed[--removed_count]];
        variable->color = choose_color(variables, words, variable);
        if (variable->color == NONE)
            variable->slot = function->stack_slots++;
    }
    free(removed);
    free(matrix);
    free_graph(&graph);
    return variables;
}

/* ---- Emission ---- */

/* The same instructions, but on machine registers, and with addresses in place of labels. */
static Code machine_code;

static Operand emit_operand(const Variable *variables, Operand operand, int scratch) {
    if (operand.kind != REGISTER)
        return operand;
    const Variable *variable = &variables[operand.value];
    if (variable->color != NONE)
        return in_register(variable->color);
    append(&machine_code, OP_RELOAD, scratch, nothing, nothing, variable->slot);
    return in_register(scratch);
}

static void emit_instruction(const Instruction *instruction, const Variable *variables) {
    Operand a = emit_operand(variables, instruction->a, FIRST_SCRATCH);
    Operand b = emit_operand(variables, instruction->b, SECOND_SCRATCH);
    const Variable *result = instruction->dest == NONE ? NULL : &variables[instruction->dest];
    bool spilled = result && result->color == NONE;
    int dest = spilled ? FIRST_SCRATCH : result ? result->color : NONE;
    if (instruction->op != OP_MOVE || a.kind != REGISTER || a.value != dest)
        append(&machine_code, instruction->op, dest, a, b, instruction->target);
    if (spilled)
        append_effect(&machine_code, OP_SPILL, in_register(dest), result->slot);
}

static void emit_function(const Code *code, const Variable *variables, Function *function) {
    int *address = allocate(code->labels, sizeof(int));
    function->entry = machine_code.count;
    for (int i = 0; i < code->count; i++)
        if (code->at[i].op == OP_LABEL)
            address[code->at[i].target] = machine_code.count;
        else
            emit_instruction(&code->at[i], variables);
    for (int i = function->entry; i < machine_code.count; i++)
        if (is_jump(machine_code.at[i].op))
            machine_code.at[i].target = address[machine_code.at[i].target];
    free(address);
}

static void compile_function(Function *function) {
    Code code = lower_function(function);
    totals.lowered += code.count;
    optimize(&code);
    Variable *variables = allocate_registers(&code, function);
    totals.spilled += function->stack_slots;
    emit_function(&code, variables, function);
    free(variables);
    free(code.at);
}

/* Returns the source's main function. */
static const Function *compile(const char *source) {
    lexer.next = source;
    lexer.line = 1;
    advance();
    open_scope();
    while (lexer.token != T_END) {
        expect(T_INT);
        Name name = expect_name();
        if (accept('('))
            compile_function(parse_function(&name));
        else
            parse_global(&name);
    }
    const Symbol *symbol = find_symbol("main");
    if (!symbol || symbol->storage != FUNCTION)
        reject("no main function");
    const Function *start = &functions[symbol->place];
    close_scope();
    return start;
}

/* ---- The machine ---- */

static int32_t *word_at(int32_t *memory, int64_t base, int32_t index) {
    if (index < 0 || base + index >= MEMORY_WORDS)
        fail("the program reached outside its memory");
    return &memory[base + index];
}

static int32_t fetch(const int32_t *registers, Operand operand) {
    return operand.kind == REGISTER ? registers[operand.value] : operand.value;
}

/* Each call gets a fresh window of registers, so none needs saving. */
static int32_t execute(const Function *function, const int32_t *incoming, int32_t *memory) {
    int32_t registers[MACHINE_REGISTERS] = {0}, outgoing[MAX_ARGUMENTS] = {0};
    int32_t *stack = allocate(function->stack_slots, sizeof *stack);
    for (int next = function->entry;;) {
        const Instruction *instruction = &machine_code.at[next++];
        int32_t a = fetch(registers, instruction->a), b = fetch(registers, instruction->b);
        int dest = instruction->dest, target = instruction->target;
        switch (instruction->op) {
        case OP_MOVE: registers[dest] = a; break;
        case OP_LOAD: registers[dest] = *word_at(memory, target, a); break;
        case OP_PARAMETER: registers[dest] = incoming[target]; break;
        case OP_RELOAD: registers[dest] = stack[target]; break;
        case OP_STORE: *word_at(memory, target, a) = b; break;
        case OP_SPILL: stack[target] = a; break;
        case OP_ARGUMENT: outgoing[target] = a; break;
        case OP_CALL: registers[dest] = execute(&functions[target], outgoing, memory); break;
        case OP_RETURN: free(stack); return a;
        case OP_JUMP: next = target; break;
        case OP_JUMP_IF_ZERO: next = a ? next : target; break;
        default: registers[dest] = calculate(instruction->op, a, b);
        }
    }
}

/* ---- The check: evaluating the trees directly ---- */

typedef struct {
    int32_t *memory;
    int32_t locals[MAX_LOCALS], result;
} Frame;

static int32_t evaluate(const Node *node, Frame *frame);

static int32_t *place_of(const Node *node, Frame *frame) {
    if (node->kind == N_LOCAL)
        return &frame->locals[node->value];
    return word_at(frame->memory, node->value, evaluate(node->left, frame));
}

/* Returns whether the function has returned. */
static bool perform(const Node *node, Frame *frame) {
    bool returned = false;
    for (; node && !returned; node = node->next)
        switch (node->kind) {
        case N_ASSIGN: {
            int32_t value = evaluate(node->right, frame);
            *place_of(node->left, frame) = value;
            break;
        }
        case N_IF:
            returned = perform(evaluate(node->test, frame) ? node->left : node->right, frame);
            break;
        case N_LOOP:
            while (!returned && evaluate(node->test, frame))
                returned = perform(node->left, frame) || perform(node->right, frame);
            break;
        case N_RETURN: frame->result = evaluate(node->left, frame); return true;
        case N_BLOCK: returned = perform(node->left, frame); break;
        default: evaluate(node->left, frame);
        }
    return returned;
}

static int32_t evaluate(const Node *node, Frame *frame) {
    switch (node->kind) {
    case N_NUMBER: return node->value;
    case N_AND: return evaluate(node->left, frame) && evaluate(node->right, frame);
    case N_OR: return evaluate(node->left, frame) || evaluate(node->right, frame);
    case N_BINARY: {
        int32_t left = evaluate(node->left, frame);
        return calculate(node->value, left, evaluate(node->right, frame));
    }
    case N_CALL: {
        Frame callee = {.memory = frame->memory};
        int count = 0;
        for (const Node *argument = node->left; argument; argument = argument->next)
            callee.locals[count++] = evaluate(argument, frame);
        perform(functions[node->value].body, &callee);
        return callee.result;
    }
    default: return *place_of(node, frame);
    }
}

/* ---- The source to compile ---- */

/* What is generated is also C, and means the same there if ints wrap. */
static const char library[] =
    "int total;\n"
    "int table[32];\n"
    "int gcd(int a, int b) {\n"
    "  if (!b) { return a; }\n"
    "  return gcd(b, a % b);\n"
    "}\n"
    "int distance(int a, int b) {\n"
    "  if (a < b) { return b - a; } else { return a - b; }\n"
    "}\n"
    "int shared_bits(int a, int b) {\n"
    "  int count = 0;\n"
    "  int bits = a & b;\n"
    "  while (bits != 0) {\n"
    "    bits = bits & (bits - 1);\n"
    "    count = count + 1;\n"
    "  }\n"
    "  return count;\n"
    "}\n";

static struct {
    char *text;
    int length, capacity;
} source;

static uint32_t random_state = 1990;

/* Marsaglia's xorshift. */
static int random_below(int limit) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    random_state ^= random_state << 5;
    return random_state % limit;
}

static void put_character(char character) {
    source.text = grow(source.text, source.length, &source.capacity, 1);
    source.text[source.length++] = character;
}

static void put_number(int number) {
    if (number >= 10)
        put_number(number / 10);
    put_character('0' + number % 10);
}

static void put_text(const char *text) {
    for (; *text; text++)
        put_character(*text);
}

/* The grammar of random code. In a form, E is an expression, C a condition, N a number, V one
 * of the variables in scope, W the newest of them, X the next to be declared, I the counter of
 * a loop, and B the statements of a block. Loops are short and indexes are masked, so every
 * function ends and stays in bounds. */
static const char *const leaves[] = {"V", "V", "V", "V", "W", "N", "N", "total", "table[V & 31]"};
static const char *const expressions[] = {
    "(E + E)", "(E + E)", "(E - E)", "(E * E)",  "(E ^ E)",  "(E | E)",  "(E & E)",
    "(E * N)", "(E / 7)", "(E % 97)", "(E >> 3)", "(E << 2)", "(N * N - E)", "(W * W + E)",
};
static const char *const conditions[] = {
    "E < E", "E >= N", "(E & 3) == 0", "V > V && E != 0", "V <= V || !(E & 1)", "N > N",
};
static const char *const simple_statements[] = {
    "V = E;\n",
    "V = V + E;\n",
    "int X = E;\n",
    "int X = -N;\n",
    "table[E & 31] = E;\n",
    "total = total * 3 + E;\n",
    "V = gcd(E & 255, N);\n",
    "V = distance(E, V) + shared_bits(V, N);\n",
};
static const char *const compound_statements[] = {
    "if (C) {\nB}\n",
    "if (C) {\nB} else {\nB}\n",
    "for (int I = 0; I < 3; I = I + 1) {\nV = V + I;\nB}\n",
};

#define ANY(forms) (forms)[random_below(sizeof(forms) / sizeof *(forms))]

enum { EXPRESSION_DEPTH = 3, BLOCK_DEPTH = 3, PARAMETERS = 3 };

static void put_variable(int number) {
    put_character('v');
    put_number(number);
}

static void put_statements(int count, int variables, int nesting);

/* Returns the number of variables in scope afterward. */
static int put_form(const char *form, int variables, int nesting, int depth) {
    int declared = 0;
    for (; *form; form++)
        switch (*form) {
        case 'E':
            put_form(random_below(EXPRESSION_DEPTH) < depth ? ANY(leaves) : ANY(expressions),
                     variables, nesting, depth + 1);
            break;
        case 'C': put_form(ANY(conditions), variables, nesting, depth + 1); break;
        case 'N': put_number(random_below(20)); break;
        case 'V': put_variable(random_below(variables)); break;
        case 'W': put_variable(variables - 1); break;
        case 'X': put_variable(variables + declared++); break;
        case 'I': put_character('i' + nesting); break;
        case 'B': put_statements(1 + random_below(3), variables, nesting + 1); break;
        default: put_character(*form);
        }
    return variables + declared;
}

static void put_statements(int count, int variables, int nesting) {
    for (int i = 0; i < count; i++) {
        bool compound = nesting < BLOCK_DEPTH && random_below(3 + nesting) == 0;
        const char *form = compound ? ANY(compound_statements) : ANY(simple_statements);
        variables = put_form(form, variables, nesting, 0);
    }
    if (nesting == 0)
        put_form("return v0 + v1 + v2 + E;\n", variables, nesting, 0);
}

static void generate_source(int count) {
    put_text(library);
    for (int f = 0; f < count; f++) {
        put_text("int f");
        put_number(f);
        put_text("(int v0, int v1, int v2) {\n");
        put_statements(6 + random_below(8), PARAMETERS, 0);
        put_text("}\n");
    }
    put_text("int main() {\nint v0 = 1;\n");
    for (int f = 0; f < count; f++) {
        put_text("v0 = v0 * 31 + f");
        put_number(f);
        put_form("(v0, N, v0 >> N);\n", 1, 0, 0);
    }
    put_text("return v0;\n}\n");
    put_character('\0');
}

int main(int argc, char **argv) {
    char *rest = "";
    long count = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_FUNCTIONS;
    if (argc > 2 || *rest || count < MIN_FUNCTIONS || count > MAX_FUNCTIONS) {
        fprintf(stderr, "usage: compiler [functions, %d to %d]\n", MIN_FUNCTIONS, MAX_FUNCTIONS);
        return 2;
    }
    generate_source(count);
    const Function *start = compile(source.text);
    printf("%d lines, %d functions, %d instructions lowered\n", lexer.line - 1, function_count,
           totals.lowered);
    printf("changes:");
    for (int p = 0; p < PASSES; p++)
        printf(" %s %d%s", passes[p].name, totals.changes[p], p + 1 < PASSES ? "," : "\n");
    printf("%d instructions emitted, %d registers spilled\n", machine_code.count, totals.spilled);

    int32_t machine_memory[MEMORY_WORDS] = {0}, tree_memory[MEMORY_WORDS] = {0};
    int32_t arguments[MAX_ARGUMENTS] = {0};
    int32_t result = execute(start, arguments, machine_memory);
    Frame frame = {.memory = tree_memory};
    perform(start->body, &frame);
    bool right =
        result == frame.result && memcmp(machine_memory, tree_memory, sizeof tree_memory) == 0;
    printf("result %ld\n", (long)result);
    puts(right ? "ok: direct evaluation agrees" : "WRONG: direct evaluation disagrees");

    for (int f = 0; f < function_count; f++)
        free_tree(functions[f].body);
    free(functions);
    free(machine_code.at);
    free(source.text);
    return !right;
}
