// Makes each call on standard input twice: with its buffers just before inaccessible pages, and just after them.
// Prints whether the kernel returned, its result and the buffers. KERNELS lists the kernels' names.

#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { ARRAYS = 6, ROOM = 1 << 20 };

typedef uint64_t Kernel(int64_t, int64_t, int64_t, int64_t, char *, char *, char *, char *, char *, char *);
Kernel KERNELS;
static Kernel *const kernels[] = {KERNELS};

static struct {
    uint64_t kernel, buffer_count;
    int64_t numbers[4];
    struct { uint64_t buffer, offset; } pointers[ARRAYS];
    struct { uint64_t size, align, address; } buffers[ARRAYS];
} call;

static char contents[ARRAYS][ROOM], *rooms[ARRAYS];
static jmp_buf halted;

void halt_if(int64_t flag) {
    if (flag) longjmp(halted, 1);
}

static void run(int is_at_end) {
    char *starts[ARRAYS] = {0}, *a[ARRAYS];
    for (uint64_t i = 0; i < call.buffer_count; i++) {
        uint64_t size = call.buffers[i].size, mask = call.buffers[i].align - 1, address = call.buffers[i].address;
        starts[i] = rooms[i] + (is_at_end ? ROOM - size - (-(address + size) & mask) : address & mask);
        memcpy(starts[i], contents[i], size);
    }
    for (int i = 0; i < ARRAYS; i++) a[i] = starts[call.pointers[i].buffer] + call.pointers[i].offset;

    static uint64_t outcome[2];
    outcome[0] = 0;
    if (!setjmp(halted)) {
        int64_t *n = call.numbers;
        outcome[1] = kernels[call.kernel](n[0], n[1], n[2], n[3], a[0], a[1], a[2], a[3], a[4], a[5]);
        outcome[0] = 1;
    }
    fwrite(outcome, sizeof outcome, 1, stdout);
    for (uint64_t i = 0; i < call.buffer_count; i++) fwrite(starts[i], 1, call.buffers[i].size, stdout);
    // So that a fault is blamed on the right call.
    fflush(stdout);
}

int main(void) {
    char *space = mmap(0, (2 * ARRAYS + 1) * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < ARRAYS; i++) {
        rooms[i] = space + (2 * i + 1) * ROOM;
        if (space == MAP_FAILED || mprotect(rooms[i], ROOM, PROT_READ | PROT_WRITE)) return 1;
    }
    while (fread(&call, sizeof call, 1, stdin)) {
        for (uint64_t i = 0; i < call.buffer_count; i++) {
            uint64_t size = call.buffers[i].size;
            if (size > ROOM || fread(contents[i], 1, size, stdin) != size) return 1;
        }
        run(1);
        run(0);
    }
}
