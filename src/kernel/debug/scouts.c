#include "kernel/debug/scouts.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define SCOUT_LIMIT 64

struct board {
    atomic_uint_fast64_t next_turn;
    atomic_uint_fast64_t best_turn;
};

static struct board *board;
static uint64_t own_turn;

static bool is_outdone(void)
{
    return board->best_turn < own_turn;
}

static _Noreturn void scout(struct machine *machine, scouts_test *test, void *context)
{
    machine->is_outdone = is_outdone;
    while ((own_turn = board->next_turn++) < board->best_turn)
        if (test(context, own_turn))
            break;
    uint_fast64_t best = board->best_turn;
    while (own_turn < best && !atomic_compare_exchange_weak(&board->best_turn, &best, own_turn))
        continue;
    _exit(0);
}

uint64_t scouts_skip(struct machine *machine, uint64_t first, uint64_t end, scouts_test *test,
                     void *context)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
        return first;
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        return first;
    board->next_turn = first;
    board->best_turn = end;
    int count = 0;
    for (pid_t pid; count < LESSER(CPU_COUNT(&cores), SCOUT_LIMIT) && (pid = fork()) >= 0; count++)
        if (pid == 0)
            scout(machine, test, context);
    // What a scout that crashed would have found is not known.
    bool are_all_back = count > 0;
    for (int status; count; count--)
        are_all_back &= TEMP_FAILURE_RETRY(wait(&status)) > 0 && status == 0;
    uint64_t best_turn = are_all_back ? board->best_turn : first;
    munmap(board, sizeof *board);
    return best_turn;
}
