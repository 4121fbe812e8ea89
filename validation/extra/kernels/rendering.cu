// Rays through a square image.

__device__ __forceinline__ float scene_distance(float x, float y, float z) {
  float u = x - 4 * floorf(x / 4) - 2, w = z - 4 * floorf(z / 4) - 2;
  return fminf(sqrtf(u * u + y * y + w * w) - 1, y + 1);
}

// Sphere tracing over a floor with a grid of balls; rays near the horizon take the most steps.
extern "C" __global__ void ray_march(float* __restrict__ depth, int side) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
  float dx = (float)px / side - 0.5f, dy = 0.3f - (float)py / side, dz = sqrtf(1 - dx * dx - dy * dy), t = 0;
  for (int step = 0; step < 64 && t < 60; step++) {
    float distance = scene_distance(dx * t, 1.5f + dy * t, dz * t);
    if (distance < 1e-3f) break;
    t += distance;
  }
  depth[py * side + px] = t;
}

extern "C" __global__ void ray_spheres(const float4* __restrict__ spheres, uchar4* __restrict__ image, int side, int count) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y, hit = 0;
  float nearest = -1, shade = 0;
  for (int s = 0; s < count; s++) {
    float4 sphere = spheres[s];
    float dx = (float)px / side - sphere.x, dy = (float)py / side - sphere.y, radius = 0.02f + sphere.w / 8;
    float inside = radius * radius - dx * dx - dy * dy;
    if (inside <= 0) continue;
    float height = sqrtf(inside);
    if (sphere.z + height > nearest) nearest = sphere.z + height, shade = height / radius, hit = s;
  }
  image[py * side + px] = make_uchar4(shade * 250, shade * hit, hit, 255);
}

// Front-to-back compositing through a cube of 256 voxels a side, until the ray is opaque.
extern "C" __global__ void ray_volume(const unsigned char* __restrict__ voxels, float* __restrict__ image, int side) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
  float light = 0, clear = 1;
  for (int z = 0; z < 256 && clear > 0.05f; z++) {
    int x = (int)(px * 0.4f + z * 0.3f) & 255, y = (int)(py * 0.4f + z * 0.1f) & 255;
    float density = voxels[(z * 256 + y) * 256 + x] / 4096.0f;
    light += clear * density * z;
    clear *= 1 - density;
  }
  image[py * side + px] = light;
}
