// The stand-in for CUDA's runtime. It sends each call to warpsim, and obeys warpsim's orders until one is to return.
// process.py is the other end; stand_in.py appends a function for each name, and defines the constants used here.
#define _GNU_SOURCE
#include <driver_types.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

typedef uint64_t Word;
typedef struct { uint32_t x, y, z; } Dim3;
typedef struct { Word width, height, depth; } Extent;
typedef struct { Word pointer, pitch, width, height; } Pitched;

static int channel = -1, shared_file, is_forked;
static pthread_mutex_t turn = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void stop(const char* reason) {
    fprintf(stderr, "warpsim: %s\n", reason);
    _exit(EXIT_UNSUPPORTED);
}

static void transfer(int is_sending, void* data, size_t size) {
    while (size) {
        ssize_t done = is_sending ? send(channel, data, size, MSG_NOSIGNAL) : recv(channel, data, size, 0);
        if (done < 0 && errno == EINTR) continue;
        if (done < 0 && errno == EFAULT) raise(SIGSEGV);  // as the real runtime would, given a wild host pointer
        if (done <= 0) _exit(EXIT_UNSUPPORTED);           // warpsim has ended, and has said why
        data = (char*)data + done, size -= done;
    }
}

static Word obey(void) {
    for (;;) {
        struct { Word kind; char* address; Word size; } order;
        transfer(0, &order, sizeof order);
        switch (order.kind) {
        case RETURN: return order.size;
        case STOP: fflush(stdout), _exit(EXIT_UNSUPPORTED);
        case READ: transfer(1, order.address, order.size); break;
        case WRITE: transfer(0, order.address, order.size); break;
        case MEASURE_STRING: transfer(1, &(Word){strlen(order.address)}, sizeof(Word)); break;
        case UNMAP: munmap(order.address, order.size); break;
        case MAP:
            if (order.address != mmap(order.address, order.size, PROT_READ | PROT_WRITE, MAP_SHARED, shared_file,
                                      (off_t)order.address))
                stop("pinned or managed memory cannot be mapped at its device address");
            break;
        case PRINT: {
            char* text = malloc(order.size);
            transfer(0, text, order.size);
            fwrite(text, 1, order.size, stdout);
            free(text);
            break;
        }
        case CALL_BACK: {
            Word arguments[3];
            transfer(0, arguments, sizeof arguments);
            ((void (*)(Word, Word, Word))order.address)(arguments[0], arguments[1], arguments[2]);
            break;
        }
        }
    }
}

static void leave_to_parent(void) { is_forked = 1, close(channel); }

static void connect_to_warpsim(void) {
    const char* descriptors = getenv(DESCRIPTORS);
    if (!descriptors || sscanf(descriptors, "%d %d", &channel, &shared_file) != 2)
        stop("a program that warpsim built can use CUDA only when warpsim starts it");
    unsetenv(DESCRIPTORS);
    fcntl(channel, F_SETFD, FD_CLOEXEC), fcntl(shared_file, F_SETFD, FD_CLOEXEC);
    pthread_atfork(NULL, NULL, leave_to_parent);
    Word sizes[] = {STRUCT_SIZES};
    transfer(1, sizes, sizeof sizes);
}

static Word forward(Word* request) {
    if (is_forked && request[0] == UNREGISTER) return 0;
    if (is_forked) stop("a forked process cannot use CUDA here");
    if (pthread_mutex_lock(&turn)) return cudaErrorNotPermitted;  // from within a callback
    int programs_errno = errno;
    if (channel < 0) connect_to_warpsim();
    request[1] = (Word)pthread_self();
    transfer(1, request, REQUEST_WORDS * sizeof(Word));
    Word result = obey();
    errno = programs_errno;
    pthread_mutex_unlock(&turn);
    return result;
}

// <<<>>> hands its values to the kernel's host function through these two. A kernel's arguments may launch others.
static __thread struct Configuration { Dim3 grid, block; Word shared_bytes, stream; } configurations[16];
static __thread unsigned depth;

unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, Word shared_bytes, Word stream) {
    configurations[depth++ % 16] = (struct Configuration){grid, block, shared_bytes, stream};
    return 0;
}

int __cudaPopCallConfiguration(Dim3* grid, Dim3* block, Word* shared_bytes, Word* stream) {
    if (!depth) return cudaErrorMissingConfiguration;
    struct Configuration last = configurations[--depth % 16];
    *grid = last.grid, *block = last.block, *shared_bytes = last.shared_bytes, *stream = last.stream;
    return 0;
}
