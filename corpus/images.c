// Writes a generated picture as PNG, JPEG, BMP and TGA, reads each back, and resizes it with each filter.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

enum { WIDTH = 640, HEIGHT = 400, CHANNELS = 3, SIZE = WIDTH * HEIGHT * CHANNELS };
static unsigned char picture[SIZE], file[2 * SIZE], resized[4 * SIZE];
static int file_size;

static int random_below(int limit) {
  static unsigned long long seed = 42;
  seed = seed * 48271 % 2147483647;
  return seed % limit;
}

// Gradients, rings and noise, so that each of PNG's filters wins somewhere.
static void generate(void) {
  unsigned char *pixel = picture;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++, pixel += CHANNELS) {
      pixel[0] = (x + y) / 4;
      pixel[1] = (x * x + y * y) / 512;
      pixel[2] = (x / 32 + y / 32) % 2 ? 200 + random_below(8) : 40;
    }
}

static unsigned hash(const unsigned char *bytes, int count) {
  unsigned sum = 0;
  while (count--)
    sum = sum * 31 + *bytes++;
  return sum;
}

static void append(void *unused, void *bytes, int count) {
  memcpy(file + file_size, bytes, count);
  file_size += count;
}

static void read_back(const char *format, int channels) {
  int width, height, channels_in_file;
  unsigned char *pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels_in_file, channels);
  if (!pixels)
    exit(1);
  printf("%s: %d bytes, pixels %08x\n", format, file_size, hash(pixels, width * height * channels));
  stbi_image_free(pixels);
  file_size = 0;
}

static void resize(int width, int height, stbir_filter filter, stbir_colorspace space) {
  stbir_resize_uint8_generic(picture, WIDTH, HEIGHT, 0, resized, width, height, 0, CHANNELS, STBIR_ALPHA_CHANNEL_NONE,
                             0, STBIR_EDGE_REFLECT, filter, space, NULL);
  printf("%d by %d: pixels %08x\n", width, height, hash(resized, width * height * CHANNELS));
}

int main(void) {
  generate();
  stbi_write_png_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture, 0);
  read_back("PNG", 4);
  for (int quality = 35; quality < 100; quality += 20) {
    stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture, quality);
    read_back("JPEG", 3);
  }
  stbi_write_bmp_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture);
  read_back("BMP", 1);
  stbi_write_tga_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture);
  read_back("TGA", 3);

  resize(213, 150, STBIR_FILTER_BOX, STBIR_COLORSPACE_LINEAR);
  resize(400, 250, STBIR_FILTER_MITCHELL, STBIR_COLORSPACE_SRGB);
  resize(900, 500, STBIR_FILTER_TRIANGLE, STBIR_COLORSPACE_SRGB);
  resize(1000, 700, STBIR_FILTER_CATMULLROM, STBIR_COLORSPACE_LINEAR);
}
