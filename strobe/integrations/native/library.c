/* The functions of strobe.h. Each starts Python if need be, and calls its twin in embedded.py. */
#include <dlfcn.h>
#include <pthread.h>

#include "strobe.h"

/* cffi answers 0 when Python cannot start, so the twins give one more than the status. */
static int run_create(const strobe_limits *, strobe_env *);
static int run_fork(strobe_env, strobe_env *);
static int run_free(strobe_env);
static int run_eval(strobe_env, const char *, char **);
static int run_bind_text(strobe_env, const char *, const char *);
static int run_snapshot(strobe_env, strobe_env, uint8_t **, size_t *);
static int run_restore(const uint8_t *, size_t, strobe_env, const strobe_limits *, strobe_env *);

static __thread char message[2048];
static pthread_once_t starting = PTHREAD_ONCE_INIT;

static void set_message(const char *text) { snprintf(message, sizeof message, "%s", text); }

/* As the interpreter that built the library, so that it finds that one's virtual environment. */
static void start_python(void) {
    PyPreConfig early;
    PyConfig config;
    PyStatus status;
    Dl_info python;
    if (Py_IsInitialized()) return;
    /* Extensions need Python's symbols, which a program that loads this library at run time keeps private. */
    if (dladdr((void *)Py_IsInitialized, &python)) dlopen(python.dli_fname, RTLD_NOW | RTLD_GLOBAL);
    /* A C program's locale is ASCII until it says otherwise, and the path to Python need not be. */
    PyPreConfig_InitIsolatedConfig(&early);
    early.utf8_mode = 1;
    if (PyStatus_Exception(Py_PreInitialize(&early))) return;
    PyConfig_InitIsolatedConfig(&config);
    config.user_site_directory = 1;
    config.isolated = 0;
    status = PyConfig_SetString(&config, &config.executable, STROBE_PYTHON);
    if (!PyStatus_Exception(status)) status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (!PyStatus_Exception(status)) PyEval_SaveThread();
}

static int begin(void) {
    pthread_once(&starting, start_python);
    message[0] = 0;
    return Py_IsInitialized();
}

static strobe_status finish(int answer) {
    if (answer) return (strobe_status)(answer - 1);
    set_message("Python, or Strobe in it, could not be started: build the library again");
    return STROBE_INTERNAL_ERROR;
}

#define RUN(call) return finish(begin() ? call : 0)
#define CLEAR(place) if (place) *place = 0

strobe_status strobe_create(const strobe_limits *limits, strobe_env *env) {
    CLEAR(env);
    RUN(run_create(limits, env));
}

strobe_status strobe_fork(strobe_env env, strobe_env *child) {
    CLEAR(child);
    RUN(run_fork(env, child));
}

strobe_status strobe_free(strobe_env env) { RUN(run_free(env)); }

strobe_status strobe_eval(strobe_env env, const char *source, char **result) {
    CLEAR(result);
    RUN(run_eval(env, source, result));
}

strobe_status strobe_bind_text(strobe_env env, const char *name, const char *text) {
    RUN(run_bind_text(env, name, text));
}

strobe_status strobe_snapshot(strobe_env env, strobe_env base, uint8_t **data, size_t *size) {
    CLEAR(data);
    CLEAR(size);
    RUN(run_snapshot(env, base, data, size));
}

strobe_status strobe_restore(const uint8_t *data, size_t size, strobe_env base, const strobe_limits *limits,
                             strobe_env *env) {
    CLEAR(env);
    RUN(run_restore(data, size, base, limits, env));
}

void strobe_release(void *buffer) { free(buffer); }

const char *strobe_error(void) { return message; }
