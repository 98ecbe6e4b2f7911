// Encodes generated sound with each mode of Opus, and decodes it with some packets lost. All is in fixed point.
#include <opus.h>
#include <stdio.h>

enum { RATE = 48000, FRAME = RATE / 50, FRAMES = 100, CHANNELS = 2 };
static opus_int16 sound[FRAMES * FRAME * CHANNELS];

static int random_below(int limit) {
  static unsigned long long seed = 42;
  seed = seed * 48271 % 2147483647;
  return seed % limit;
}

// Notes that start sharply and fade: a triangle on the left and a sawtooth on the right, over noise.
static void generate(void) {
  int period = 1, volume = 0;
  for (int at = 0; at < FRAMES * FRAME; at++) {
    if (at % (RATE / 5) == 0) {
      period = 100 + random_below(300);
      volume = RATE / 4;
    }
    int saw = at % period * 2048 / period - 1024;
    int triangle = 2 * (saw < 0 ? -saw : saw) - 1024;
    sound[CHANNELS * at] = triangle * volume / 1024 + random_below(200);
    sound[CHANNELS * at + 1] = (saw + triangle) * volume / 2048 + random_below(200);
    volume--;
  }
}

static int round_trip(const char *name, int application, int bit_rate, int complexity) {
  int error;
  OpusEncoder *encoder = opus_encoder_create(RATE, CHANNELS, application, &error);
  OpusDecoder *decoder = opus_decoder_create(RATE, CHANNELS, &error);
  opus_encoder_ctl(encoder, OPUS_SET_BITRATE(bit_rate));
  opus_encoder_ctl(encoder, OPUS_SET_COMPLEXITY(complexity));
  unsigned bytes = 0, hash = 0;
  for (int frame = 0; frame < FRAMES; frame++) {
    unsigned char packet[1500];
    opus_int16 decoded[FRAME * CHANNELS];
    int length = opus_encode(encoder, sound + frame * FRAME * CHANNELS, FRAME, packet, sizeof packet);
    int is_lost = frame % 17 == 16;
    if (length < 0 || opus_decode(decoder, is_lost ? NULL : packet, length, decoded, FRAME, 0) != FRAME)
      return 1;
    bytes += length;
    for (int i = 0; i < FRAME * CHANNELS; i++)
      hash = hash * 31 + decoded[i];
  }
  printf("%s: %u bytes, sound %08x\n", name, bytes, hash);
  opus_encoder_destroy(encoder);
  opus_decoder_destroy(decoder);
  return 0;
}

int main(void) {
  generate();
  return round_trip("speech", OPUS_APPLICATION_VOIP, 12000, 10) ||
         round_trip("hybrid", OPUS_APPLICATION_VOIP, 32000, 4) ||
         round_trip("music", OPUS_APPLICATION_AUDIO, 128000, 10) ||
         round_trip("low delay", OPUS_APPLICATION_RESTRICTED_LOWDELAY, 48000, 5);
}
