typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;
template <int count> struct Words { u64 at[count]; };

template <class To, class From> __device__ __forceinline__ To as(From value) {
    To result{};
    memcpy(&result, &value, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return result;
}

// A line of PTX reads ah bh ch (16 bits), a b c (32), A B C (64) and q (a predicate), may use t, u and T as it likes,
// and leaves its result in one of dh, d, D and p.
#define PTX(line) [&] {                                                                                  \
    u64 result;                                                                                          \
    asm volatile("{ .reg .b16 ah, bh, ch, dh; .reg .b32 a, b, c, d, t, u; .reg .b64 A, B, C, D, T;"      \
        ".reg .pred p, q; mov.b64 A, %1; mov.b64 B, %2; mov.b64 C, %3;"                                  \
        "cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C;"                                          \
        "cvt.u16.u32 ah, a; cvt.u16.u32 bh, b; cvt.u16.u32 ch, c; setp.lt.s32 q, c, 0;"                  \
        "mov.b16 dh, 0; mov.b32 d, 0; mov.b64 D, 0; mov.pred p, 0;"                                      \
        line ";"                                                                                         \
        "cvt.u32.u16 t, dh; selp.b32 u, 1, 0, p; xor.b32 t, t, u; xor.b32 d, d, t;"                      \
        "cvt.u64.u32 T, d; xor.b64 %0, D, T; }"                                                          \
        : "=l"(result) : "l"(A), "l"(B), "l"(C));                                                        \
    return result;                                                                                       \
}()
