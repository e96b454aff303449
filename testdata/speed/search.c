// Depth-first search of a random graph: pointer chasing and deep recursion.
#include <stdio.h>
#include <stdlib.h>
#define N 30000
struct edge { struct node *to; struct edge *next; };
struct node { struct edge *edges; int visit; } nodes[N];

static int reach(struct node *from, int visit) {
  int count = 1;
  from->visit = visit;
  for (struct edge *e = from->edges; e; e = e->next)
    if (e->to->visit != visit) count += reach(e->to, visit);
  return count;
}

int main(int argc, char **argv) {
  int searches = argc > 1 ? atoi(argv[1]) : 100;
  for (int i = 0; i < 5 * N; i++) {
    struct edge *e = malloc(sizeof *e);
    *e = (struct edge){&nodes[rand() % N], nodes[i % N].edges};
    nodes[i % N].edges = e;
  }
  long total = 0;
  for (int visit = 1; visit <= searches; visit++) total += reach(&nodes[visit % N], visit);
  printf("%ld\n", total);
}
