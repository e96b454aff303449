// What code that is linked in, and not seen, can do with a program's names.
int common[4], hooked, sum, *otherCommon(void);
static int own[4], kept[4];
void callHook(void);
void hook(void) { hooked++; }
__attribute__((weak)) int *replaced(int *p) { return &sum; }

int main(void) {
  int *p = otherCommon(), *q = replaced(own), n = 0;
  for (int i = 0; i < 3; i++) *p = common[0]; // trap
  for (int i = 0; i < 3; i++) *q = own[0]; // trap
  for (int i = 0; i < 3; i++) n += hooked, callHook(); // trap
  for (int i = 0; i < 3; i++) *p = kept[i], callHook(); // settled
}
