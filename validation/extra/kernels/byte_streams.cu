// Encoding, decoding and matching of text.

__constant__ char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

extern "C" __global__ void base64_encode(const unsigned char* in, char4* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned v = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
    out[i] = make_char4(ALPHABET[v >> 18], ALPHABET[v >> 12 & 63], ALPHABET[v >> 6 & 63], ALPHABET[v & 63]);
}

// A string for each thread; the output has the input's offsets.
extern "C" __global__ void utf8_decode(const unsigned char* text, const int* starts, int* points, int* lengths) {
    int s = blockIdx.x * blockDim.x + threadIdx.x, at = starts[s], end = starts[s + 1], n = 0;
    int* out = points + at;
    while (at < end) {
        int c = text[at++], more = c < 0x80 ? 0 : c < 0xe0 ? 1 : c < 0xf0 ? 2 : 3;
        if (more) c &= 0x3f >> more;
        for (; more && at < end; more--) c = c << 6 | (text[at++] & 63);
        out[n++] = more ? 0xfffd : c;
    }
    lengths[s] = n;
}

extern "C" __global__ void automaton_match(const uint4* __restrict__ text, const unsigned short* __restrict__ next,
                                           int* matches, int vectors) {
    int t = blockIdx.x * blockDim.x + threadIdx.x, state = 0, found = 0;
    for (int v = 0; v < vectors; v++) {
        uint4 chunk = text[t * vectors + v];
        unsigned words[4] = {chunk.x, chunk.y, chunk.z, chunk.w};
        for (int k = 0; k < 16; k++) {
            state = next[state * 256 + (words[k / 4] >> k % 4 * 8 & 127)];
            found += state % 16 == 15;
        }
    }
    matches[t] = found;
}

// Exponential Golomb codes from interleaved streams.
extern "C" __global__ void golomb_decode(const unsigned* streams, unsigned char* out, int count, int symbols) {
    int t = blockIdx.x * blockDim.x + threadIdx.x, held = 0, word = 0;
    unsigned long long buffer = 0;
    for (int s = 0; s < symbols; s++) {
        if (held < 16) {
            buffer |= (unsigned long long)streams[word++ * count + t] << (32 - held);
            held += 32;
        }
        int length = 2 * min(__clzll(buffer), 7) + 1;
        out[s * count + t] = (buffer >> (64 - length)) - 1;
        buffer <<= length;
        held -= length;
    }
}
