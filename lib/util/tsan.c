/* ThreadSanitizer cannot see inside GLib's locks, so a build with it has the linker send their calls through here. */
#include <glib.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>

__typeof__(g_mutex_lock) __real_g_mutex_lock, __real_g_mutex_unlock;
__typeof__(g_cond_wait) __real_g_cond_wait;
__typeof__(g_cond_wait_until) __real_g_cond_wait_until;
void __real_g_once_init_leave(void *location, gsize result);

void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

void __wrap_g_cond_wait(GCond *condition, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

gboolean __wrap_g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    const gboolean signalled = __real_g_cond_wait_until(condition, mutex, end_time);
    __tsan_acquire(mutex);
    return signalled;
}

void __wrap_g_once_init_leave(void *location, gsize result)
{
    __tsan_release(location);
    __real_g_once_init_leave(location, result);
}
#endif
