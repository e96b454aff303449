/* treepairs: treeinsert with run-time disambiguation written out. Two searches share one loop, and
 * a test finds the pairs that conflict. The argument is the number of keys. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 2000, MAX_N = 1000000 };

struct node {
    int key;
    struct node *left, *right;
};

static struct node nodes[MAX_N], *root;

void insert_all(int n) {
    for (int i = 0; i < n; i += 2) {
        struct node **first = &root, **second = &root;
        int key = nodes[i].key, other = nodes[i + 1 < n ? i + 1 : i].key;
        while (*first && *second) {
            struct node *a = *first, *b = *second;
            first = key < a->key ? &a->left : &a->right;
            second = other < b->key ? &b->left : &b->right;
        }
        while (*first)
            first = key < (*first)->key ? &(*first)->left : &(*first)->right;
        while (*second)
            second = other < (*second)->key ? &(*second)->left : &(*second)->right;
        *first = &nodes[i];
        if (second == first) /* the conflict: the second search has one more step to take */
            second = other < key ? &nodes[i].left : &nodes[i].right;
        if (i + 1 < n)
            *second = &nodes[i + 1];
    }
}

/* Counts the nodes that are where a search would look for them. */
static int count_between(const struct node *node, int least, int beyond) {
    if (!node || node->key < least || node->key >= beyond)
        return 0;
    return 1 + count_between(node->left, least, node->key) + count_between(node->right, node->key, beyond);
}

static unsigned draw(void) {
    static unsigned seed = 1989;
    seed = seed * 1664525u + 1013904223u;
    return seed >> 8;
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: treepairs [keys, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++)
        nodes[i].key = draw();
    insert_all(n);
    int found = count_between(root, 0, 1 << 24);
    printf("%d keys in the tree\n", found);
    int right = found == n;
    puts(right ? "ok: a search finds every key" : "WRONG: a key is lost or misplaced");
    return !right;
}
