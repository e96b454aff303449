/* treeinsert: insertions into a binary search tree, one call for each key. The argument is the
 * number of keys. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 2000, MAX_N = 1000000 };

struct node {
    int key;
    struct node *left, *right;
};

/* Each key comes in its own node, so that two calls share nothing but the tree. */
static struct node nodes[MAX_N], *root;

/* Two calls conflict only if one passes the link that the other sets. */
void insert(struct node **link, struct node *node) {
    while (*link)
        link = node->key < (*link)->key ? &(*link)->left : &(*link)->right;
    *link = node;
}

void insert_all(int n) {
    for (int i = 0; i < n; i++)
        insert(&root, &nodes[i]);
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
        fprintf(stderr, "usage: treeinsert [keys, 1 to %d]\n", MAX_N);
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
