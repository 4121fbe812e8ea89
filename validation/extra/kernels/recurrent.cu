// Recurrent layers, and the loss that speech models train them with.

__device__ float sigmoid(float x) { return 1 / (1 + expf(-x)); }

extern "C" __global__ void lstm_cell(const float* __restrict__ gates, const float* __restrict__ bias, float* cell,
                                     float* hidden, int width) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * width + j;
    float g[4];
    for (int k = 0; k < 4; k++) g[k] = gates[(blockIdx.y * 4 + k) * width + j] + bias[k * width + j];
    float c = cell[i] = sigmoid(g[1]) * cell[i] + sigmoid(g[0]) * tanhf(g[2]);
    hidden[i] = sigmoid(g[3]) * tanhf(c);
}

// A block to a sequence; each thread holds its row of the recurrent weights in registers.
extern "C" __global__ void rnn_persistent(const float* __restrict__ weights, const float* __restrict__ inputs,
                                          float* states, int steps) {
    __shared__ float h[2][128];
    float w[128];
#pragma unroll
    for (int k = 0; k < 128; k++) w[k] = weights[k * 128 + threadIdx.x];
    h[0][threadIdx.x] = 0;
    for (int t = 0; t < steps; t++) {
        __syncthreads();
        int i = (t * gridDim.x + blockIdx.x) * 128 + threadIdx.x;
        float sum = inputs[i];
#pragma unroll
        for (int k = 0; k < 128; k++) sum += w[k] * h[t & 1][k];
        states[i] = h[~t & 1][threadIdx.x] = tanhf(sum);
    }
}

// The forward variables of connectionist temporal classification, over 32 symbols.
extern "C" __global__ void ctc_forward(const float* __restrict__ log_p, const int* __restrict__ labels, float* alpha,
                                       int steps) {
    int s = threadIdx.x, states = blockDim.x;
    labels += blockIdx.x * states / 2, log_p += blockIdx.x * steps * 32, alpha += blockIdx.x * steps * states;
    int symbol = s % 2 ? labels[s / 2] + 1 : 0;
    bool skips = s % 2 && s > 1 && labels[s / 2] != labels[s / 2 - 1];
    alpha[s] = s < 2 ? log_p[symbol] : -1e3f;
    for (int t = 1; t < steps; t++, alpha += states) {
        __syncthreads();
        float a = alpha[s], b = s ? alpha[s - 1] : -1e4f, c = skips ? alpha[s - 2] : -1e4f, top = fmaxf(a, fmaxf(b, c));
        alpha[states + s] = logf(expf(a - top) + expf(b - top) + expf(c - top)) + top + log_p[t * 32 + symbol];
    }
}
