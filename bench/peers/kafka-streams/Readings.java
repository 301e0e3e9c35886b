import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A device's readings that later windows need: accelerometer and gyroscope, each on its own clock. */
class Readings {
  static final int ROWS = 128, STEP_MS = 20, HOP_MS = 1280;
  private static final double SLACK_MS = 0.5;

  private final double[][] times = new double[2][];
  private final float[][] values = new float[2][];
  private long nextStart;

  Readings(byte[] stored, Records.Series[] added) {
    var old = ByteBuffer.wrap(stored == null ? new byte[16] : stored).order(ByteOrder.LITTLE_ENDIAN);
    nextStart = old.getLong();
    for (int s = 0; s < 2; s++) {
      int held = old.getInt(), more = added[s].times().remaining() / 8;
      times[s] = new double[held + more];
      values[s] = new float[3 * (held + more)];
      old.asDoubleBuffer().get(times[s], 0, held);
      old.position(old.position() + 8 * held).asFloatBuffer().get(values[s], 0, 3 * held);
      old.position(old.position() + 12 * held);
      added[s].times().asDoubleBuffer().get(times[s], held, more);
      added[s].values().asFloatBuffer().get(values[s], 3 * held, 3 * more);
    }
    if (stored == null) nextStart = (long) Math.ceil((times[0][0] - SLACK_MS) / HOP_MS) * HOP_MS;
  }

  /** Resamples the next window into one row of `waveform` a channel, if all its readings are here. */
  boolean cut(float[] waveform) {
    for (double[] t : times) if (t[t.length - 1] < nextStart + (ROWS - 1) * STEP_MS - SLACK_MS) return false;
    for (int s = 0; s < 2; s++) {
      double[] t = times[s];
      float[] v = values[s];
      for (int row = 0, i = 0; row < ROWS; row++) {
        double time = nextStart + row * STEP_MS;
        while (i < t.length - 2 && t[i + 1] <= time) i++;
        float share = (float) Math.min(1, Math.max(0, (time - t[i]) / (t[i + 1] - t[i])));
        for (int c = 0; c < 3; c++) {
          waveform[(3 * s + c) * ROWS + row] = v[3 * i + c] + share * (v[3 * i + 3 + c] - v[3 * i + c]);
        }
      }
    }
    nextStart += HOP_MS;
    return true;
  }

  long lastStart() {
    return nextStart - HOP_MS;
  }

  byte[] toBytes() {
    int[] from = {firstNeeded(times[0]), firstNeeded(times[1])};
    int size = 16 + 20 * (times[0].length - from[0] + times[1].length - from[1]);
    var out = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN).putLong(nextStart);
    for (int s = 0; s < 2; s++) {
      int kept = times[s].length - from[s];
      out.putInt(kept).asDoubleBuffer().put(times[s], from[s], kept);
      out.position(out.position() + 8 * kept).asFloatBuffer().put(values[s], 3 * from[s], 3 * kept);
      out.position(out.position() + 12 * kept);
    }
    return out.array();
  }

  private int firstNeeded(double[] t) {
    int at = Arrays.binarySearch(t, nextStart);
    return Math.max(0, at >= 0 ? at : -at - 2);
  }
}
