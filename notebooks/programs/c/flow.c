/* flow: finds a minimum-cost flow by Goldberg and Tarjan's cost-scaling push-relabel method.
 *
 * Every node has a price. An arc's reduced cost is its cost, plus the price at its tail, less
 * the price at its head. A flow is epsilon-optimal if no arc with room has a reduced cost
 * below -epsilon. Each phase divides epsilon and repairs the flow, until it is optimal.
 *
 * The check ignores the prices: the flow must respect capacities and supplies, and
 * Bellman-Ford must find no cycle round which more flow would lower the cost.
 *
 * The argument is the number of nodes in the generated network. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_NODES = 300, MIN_NODES = 2, MAX_NODES = 100000 };
enum { ROADS_PER_NODE = 8, MAX_COST = 1000, MAX_CAPACITY = 60, MAX_SHIPMENT = 100 };
enum { EPSILON_DIVISOR = 4 };

/* Arcs come in pairs: flow along one makes room on its reverse, at the opposite cost. */
typedef struct Arc {
    struct Node *head;
    struct Arc *reverse;
    struct Arc *next; /* out of the same node */
    int capacity;     /* 0 for the second of a pair */
    int room;
    int64_t cost;
} Arc;

typedef struct Node {
    Arc *first;
    Arc *current; /* no arc before this one is admissible */
    struct Node *next_active;
    int supply;     /* negative for a demand */
    int64_t excess; /* supply plus inflow less outflow */
    int64_t price;
} Node;

typedef struct {
    Node *nodes;
    Arc *arcs;
    int node_count, arc_count;
    Node *first_active, *last_active; /* the queue of nodes with an excess */
    long phases, pushes, relabels;
} Network;

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("flow: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

/* ---- The network ---- */

static uint32_t random_state = 1990;

/* Marsaglia's xorshift. */
static int random_below(int limit) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    random_state ^= random_state << 5;
    return random_state % limit;
}

static void add_road(Network *network, int from, int to, int capacity, int cost) {
    Node *tail = &network->nodes[from], *head = &network->nodes[to];
    Arc *forward = &network->arcs[network->arc_count++];
    Arc *backward = &network->arcs[network->arc_count++];
    *forward = (Arc){head, backward, tail->first, capacity, capacity, cost};
    *backward = (Arc){tail, forward, head->first, 0, 0, -cost};
    tail->first = forward;
    head->first = backward;
}

/* Random roads and shipments. A costly ring road that can carry everything ensures that
 * some flow is feasible. */
static Network generate(int n) {
    Network network = {
        .nodes = allocate(n, sizeof(Node)),
        .arcs = allocate(2 * ROADS_PER_NODE * n, sizeof(Arc)),
        .node_count = n,
    };
    int total = 0;
    for (int shipment = 0; shipment <= n / 4; shipment++) {
        int amount = 1 + random_below(MAX_SHIPMENT);
        int from = random_below(n);
        int to = (from + 1 + random_below(n - 1)) % n;
        network.nodes[from].supply += amount;
        network.nodes[to].supply -= amount;
        total += amount;
    }
    for (int from = 0; from < n; from++) {
        add_road(&network, from, (from + 1) % n, total, MAX_COST);
        for (int road = 1; road < ROADS_PER_NODE; road++) {
            int to = (from + 1 + random_below(n - 1)) % n;
            int capacity = 1 + random_below(MAX_CAPACITY);
            int cost = 1 + random_below(MAX_COST);
            add_road(&network, from, to, capacity, cost);
        }
    }
    return network;
}

/* ---- Cost scaling ---- */

static void activate(Network *network, Node *node) {
    node->next_active = NULL;
    if (network->first_active)
        network->last_active->next_active = node;
    else
        network->first_active = node;
    network->last_active = node;
}

static bool admissible(const Node *tail, const Arc *arc) {
    return arc->room > 0 && arc->cost + tail->price - arc->head->price < 0;
}

static void push(Network *network, Node *tail, Arc *arc, int amount) {
    arc->room -= amount;
    arc->reverse->room += amount;
    tail->excess -= amount;
    arc->head->excess += amount;
    network->pushes++;
}

/* Lowers the price as far as epsilon-optimality allows, which makes some arc admissible.
 * In a feasible network a node with an excess always has an arc with room. */
static void relabel(Network *network, Node *node, int64_t epsilon) {
    int64_t best = INT64_MIN;
    for (Arc *arc = node->first; arc; arc = arc->next)
        if (arc->room > 0 && arc->head->price - arc->cost > best)
            best = arc->head->price - arc->cost;
    node->price = best - epsilon;
    node->current = node->first;
    network->relabels++;
}

/* Passes all of a node's excess to its neighbors. */
static void discharge(Network *network, Node *node, int64_t epsilon) {
    while (node->excess > 0) {
        Arc *arc = node->current;
        if (!arc) {
            relabel(network, node, epsilon);
        } else if (admissible(node, arc)) {
            bool was_active = arc->head->excess > 0;
            push(network, node, arc, node->excess < arc->room ? node->excess : arc->room);
            if (!was_active && arc->head->excess > 0)
                activate(network, arc->head);
        } else {
            node->current = arc->next;
        }
    }
}

/* Makes the flow epsilon-optimal. Filling every admissible arc does that at once but leaves
 * nodes out of balance; discharging restores the balance. */
static void refine(Network *network, int64_t epsilon) {
    for (int i = 0; i < network->node_count; i++) {
        Node *node = &network->nodes[i];
        node->current = node->first;
        for (Arc *arc = node->first; arc; arc = arc->next)
            if (admissible(node, arc))
                push(network, node, arc, arc->room);
    }
    for (int i = 0; i < network->node_count; i++)
        if (network->nodes[i].excess > 0)
            activate(network, &network->nodes[i]);
    while (network->first_active) {
        Node *node = network->first_active;
        network->first_active = node->next_active;
        discharge(network, node, epsilon);
    }
    network->phases++;
}

static void minimize_cost(Network *network) {
    /* A cycle has at most n arcs, so once costs are multiples of n + 1, a 1-optimal flow
     * leaves no cycle of negative cost. */
    int64_t scale = network->node_count + 1, epsilon = 1;
    for (int a = 0; a < network->arc_count; a++) {
        network->arcs[a].cost *= scale;
        if (network->arcs[a].cost > epsilon)
            epsilon = network->arcs[a].cost;
    }
    for (int i = 0; i < network->node_count; i++)
        network->nodes[i].excess = network->nodes[i].supply;
    do {
        epsilon = (epsilon + EPSILON_DIVISOR - 1) / EPSILON_DIVISOR;
        refine(network, epsilon);
    } while (epsilon > 1);
    for (int a = 0; a < network->arc_count; a++)
        network->arcs[a].cost /= scale;
}

/* ---- The check ---- */

/* Negative on the second arc of a pair. */
static int flow_on(const Arc *arc) { return arc->capacity - arc->room; }

static int64_t total_cost(const Network *network) {
    int64_t total = 0;
    for (int a = 0; a < network->arc_count; a += 2)
        total += flow_on(&network->arcs[a]) * network->arcs[a].cost;
    return total;
}

static bool feasible(const Network *network) {
    for (int i = 0; i < network->node_count; i++) {
        int64_t outflow = 0;
        for (const Arc *arc = network->nodes[i].first; arc; arc = arc->next) {
            if (arc->room < 0 || flow_on(arc) != -flow_on(arc->reverse))
                return false;
            outflow += flow_on(arc);
        }
        if (outflow != network->nodes[i].supply)
            return false;
    }
    return true;
}

/* Without a negative cycle, shortest distances settle within n rounds. */
static bool has_negative_cycle(const Network *network) {
    int64_t *distance = allocate(network->node_count, sizeof *distance);
    bool changed = true;
    for (int round = 0; changed && round < network->node_count; round++) {
        changed = false;
        for (int i = 0; i < network->node_count; i++)
            for (const Arc *arc = network->nodes[i].first; arc; arc = arc->next) {
                int head = arc->head - network->nodes;
                if (arc->room > 0 && distance[i] + arc->cost < distance[head]) {
                    distance[head] = distance[i] + arc->cost;
                    changed = true;
                }
            }
    }
    free(distance);
    return changed;
}

int main(int argc, char **argv) {
    char *rest = "";
    long nodes = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_NODES;
    if (argc > 2 || *rest || nodes < MIN_NODES || nodes > MAX_NODES) {
        fprintf(stderr, "usage: flow [nodes, %d to %d]\n", MIN_NODES, MAX_NODES);
        return 2;
    }
    Network network = generate(nodes);
    minimize_cost(&network);
    printf("%d nodes, %d roads\n", network.node_count, network.arc_count / 2);
    printf("%ld phases, %ld pushes, %ld relabels\n", network.phases, network.pushes,
           network.relabels);
    printf("minimum cost %lld\n", (long long)total_cost(&network));
    bool right = feasible(&network) && !has_negative_cycle(&network);
    puts(right ? "ok: the flow is feasible and no cycle improves it"
               : "WRONG: the flow is infeasible or a cycle improves it");
    free(network.arcs);
    free(network.nodes);
    return !right;
}
