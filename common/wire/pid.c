/* libzmq asks for the process's id around every signal between its threads, to notice a fork. Those system calls are a
 * fifteenth of an exchange, so this stands in for libc's and remembers the answer. */
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static pid_t known;

static void ask(void)
{
    known = (pid_t)syscall(SYS_getpid);
}

static __attribute__((constructor)) void ask_now_and_after_each_fork(void)
{
    ask();
    pthread_atfork(NULL, NULL, ask);
}

pid_t getpid(void)
{
    return known ? known : (pid_t)syscall(SYS_getpid);
}
