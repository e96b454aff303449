// A second module, which is traced with settled.c and only linked with linked.c.
int common[4];
int *otherCommon(void) { return common; }
int *same(int *p) { return p; }
int *replaced(int *p) { return p; }
int *unprototyped(int *p, double unused) { return p; }
void hook(void) __attribute__((weak));
void callHook(void) { hook(); }
