// Spends its time in the shape of stack that is named, each of which is hard to unwind.
#include "spin.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Of processor time; a second argument gives another.
static long milliseconds = 150;

void bare_pushes(long turns);
void bare_aligned(long turns);
void bare_caller(void (*callee)(void));

static APART void leaf(void)
{
    FOR_MILLISECONDS(milliseconds)
    spin(500000);
}

static APART void handler(int number)
{
    (void)number;
    leaf();
}

static APART void interrupted(void)
{
    raise(SIGUSR1);
}

static APART void in_handler(void)
{
    signal(SIGUSR1, handler);
    interrupted();
}

static APART void on_other_stack(void)
{
    static char memory[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    interrupted();
    usleep(50000);
}

static APART void read_clock(void)
{
    struct timespec now;
    FOR_MILLISECONDS(milliseconds)
    for (int turn = 0; turn < 10000; turn++)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

static APART void descend(int depth, void (*bottom)(void))
{
    char filler[1000];
    memset(filler, 0, sizeof filler);
    __asm__ volatile("" : : "r"(filler) : "memory");
    if (depth > 1)
        descend(depth - 1, bottom);
    else
        bottom();
}

static APART void deep(void)
{
    descend(300, leaf);
}

// Two callers take turns at the same recursion, so that a joined stack can be checked: `left`
// alone leads to `left_leaf`.
static long turn_count;

static APART void left_leaf(void)
{
    spin(turn_count);
}

static APART void right_leaf(void)
{
    spin(turn_count);
}

static APART void left(void)
{
    descend(100, left_leaf);
}

static APART void right(void)
{
    descend(100, right_leaf);
}

static void take_turns(long turns)
{
    FOR_MILLISECONDS(3 * milliseconds)
    {
        turn_count = turns + random() % turns;
        left();
        right();
    }
}

static APART void slow_turns(void)
{
    take_turns(100000000);
}

static APART void quick_turns(void)
{
    take_turns(500000);
}

// Its frame's pages are never touched, so that the kernel cannot copy them.
static APART void hollow(void)
{
    char unused[40000];
    __asm__ volatile("" : : "r"(unused));
    spin(50000000);
}

static APART void untouched(void)
{
    FOR_MILLISECONDS(milliseconds)
    hollow();
}

static APART void realigned(void)
{
    _Alignas(64) char fixed[64];
    char *sized = alloca((size_t)(random() % 64 + 1));
    __asm__ volatile("" : : "r"(fixed), "r"(sized));
    leaf();
}

// Leaves return addresses in the part of the stack that the assembly then takes over.
static APART void decoy(int depth)
{
    if (depth)
        decoy(depth - 1);
}

static APART void assembly(void)
{
    void (*volatile routines[])(long) = {bare_pushes, bare_aligned};
    FOR_MILLISECONDS(milliseconds)
    for (int index = 0; index < 2; index++) {
        decoy(30);
        routines[index](500000);
    }
}

static APART void through_assembly(void)
{
    bare_caller(leaf);
}

static APART void *thread_main(void *argument)
{
    leaf();
    return argument;
}

static APART void in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, thread_main, NULL);
    pthread_join(thread, NULL);
}

static APART void in_child(void)
{
    if (fork() == 0) {
        leaf();
        _exit(0);
    }
    wait(NULL);
}

// Works until its input ends.
static APART void until_told(void)
{
    pthread_t thread;
    for (char line; read(STDIN_FILENO, &line, 1) == 1; (void)!write(STDOUT_FILENO, "\n", 1)) {
        pthread_create(&thread, NULL, thread_main, NULL);
        leaf();
        pthread_join(thread, NULL);
    }
}

#define SHAPE(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }

static const struct {
    const char *name;
    void (*run)(void);
} shapes[] = {SHAPE(leaf),      SHAPE(in_handler), SHAPE(on_other_stack), SHAPE(read_clock),
              SHAPE(deep),      SHAPE(slow_turns), SHAPE(untouched),      SHAPE(quick_turns),
              SHAPE(realigned), SHAPE(assembly),   SHAPE(in_thread),      SHAPE(through_assembly),
              SHAPE(in_child),  SHAPE(until_told)};

int main(int argc, char **argv)
{
    if (argc > 2)
        milliseconds = strtol(argv[2], NULL, 10);
    for (size_t index = 0; argc > 1 && index < sizeof shapes / sizeof *shapes; index++)
        if (strcmp(argv[1], shapes[index].name) == 0) {
            shapes[index].run();
            return 0;
        }
    return 2;
}
