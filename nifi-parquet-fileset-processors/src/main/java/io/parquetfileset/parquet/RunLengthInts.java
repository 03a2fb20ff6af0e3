package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import java.util.Arrays;

/**
 * Reads and writes the format's mix of runs and bit-packed groups, which holds levels and dictionary numbers. It works on
 * whole arrays, where parquet-java's classes take a call and often an allocation for each value.
 */
final class RunLengthInts {
    /** The greatest width at which four values fit in a word that starts within a byte. */
    private static final int FOUR_TO_A_WORD = 14;

    private final byte[] array;
    private final int end;
    private final int width;
    private int at;
    private int left;
    private boolean packed;
    private int repeated;
    private long bit;

    RunLengthInts(Slice data, int width) {
        if (width < 0 || width > 32) {
            throw Limits.corrupt("a page has an impossible bit width");
        }
        array = data.array();
        at = data.start();
        end = data.end();
        this.width = width;
    }

    /** Of repetition levels that have not been read from yet: how many rows they start, or -1 if they begin within one. */
    int rowsStarted(int entries) {
        RunLengthInts levels = new RunLengthInts(new Slice(array, at, end), width);
        int[] some = new int[Math.min(entries, 4096)];
        int rows = 0;
        for (int done = 0; done < entries; done += some.length) {
            int count = Math.min(some.length, entries - done);
            levels.read(some, 0, count);
            if (done == 0 && some[0] != 0) {
                return -1;
            }
            rows += count(some, 0, count, 0);
        }
        return rows;
    }

    static int widthOf(int greatest) {
        return 32 - Integer.numberOfLeadingZeros(greatest);
    }

    /** How many of some levels are {@code level}. */
    static int count(int[] levels, int from, int to, int level) {
        int count = 0;
        for (int i = from; i < to; i++) {
            count += ((levels[i] ^ level) - 1) >>> 31;
        }
        return count;
    }

    /** Steps over the next {@code count} values if they are all one run of {@code value}. */
    boolean skipRunOf(int value, int count) {
        while (left == 0) {
            nextRun();
        }
        boolean found = !packed && repeated == value && left >= count;
        left -= found ? count : 0;
        return found;
    }

    void read(int[] into, int from, int count) {
        int next = from;
        while (next < from + count) {
            if (left == 0) {
                nextRun();
            }
            int stop = next + Math.min(left, from + count - next);
            if (packed) {
                unpack(into, next, stop);
            } else {
                Arrays.fill(into, next, stop, repeated);
            }
            left -= stop - next;
            next = stop;
        }
    }

    private void unpack(int[] into, int from, int to) {
        long position = bit;
        bit += (long) (to - from) * width;
        if (bit > 8L * end) {
            throw Limits.corrupt("a page ends before its values do");
        }
        long mask = (1L << width) - 1;
        int i = from;
        for (; width <= FOUR_TO_A_WORD && i + 4 <= to; i += 4, position += 4L * width) {
            long word = ByteSink.getLong(array, (int) (position >>> 3)) >>> (position & 7);
            into[i] = (int) (word & mask);
            into[i + 1] = (int) (word >>> width & mask);
            into[i + 2] = (int) (word >>> (2 * width) & mask);
            into[i + 3] = (int) (word >>> (3 * width) & mask);
        }
        for (; i < to; i++, position += width) {
            into[i] = (int) (ByteSink.getLong(array, (int) (position >>> 3)) >>> (position & 7) & mask);
        }
    }

    private void nextRun() {
        long header = 0;
        for (int shift = 0; shift == 0 || array[at - 1] < 0; shift += 7) {
            if (at >= end || shift > 28) {
                throw Limits.corrupt("a page ends before its values do");
            }
            header |= (array[at++] & 0x7FL) << shift;
        }
        packed = (header & 1) == 1;
        left = (int) Math.min(Integer.MAX_VALUE, packed ? 8 * (header >>> 1) : header >>> 1);
        if (packed) {
            bit = 8L * at;
            at = (int) Math.min(end, at + (header >>> 1) * width);
        } else {
            repeated = (int) (ByteSink.getLong(array, at) & ((1L << width) - 1));
            at += (width + 7) / 8;
            if (at > end) {
                throw Limits.corrupt("a page ends before its values do");
            }
        }
    }

    static void writeRun(int value, int count, int width, ByteSink out) {
        varint(count << 1, out);
        out.putInt(value);
        out.resize(out.size() - 4 + (width + 7) / 8);
    }

    static void write(int[] values, int from, int to, int width, ByteSink out) {
        int pending = from;
        int next = from;
        while (next < to) {
            int runEnd = next + 1;
            // Looking at both ends first passes over mixed groups without a mispredicted branch.
            if (values[Math.min(next + 7, to - 1)] == values[next]) {
                while (runEnd < to && values[runEnd] == values[next]) {
                    runEnd++;
                }
            }
            if (runEnd - next >= 8) {
                pack(values, pending, next, width, out);
                writeRun(values[next], runEnd - next, width, out);
                pending = runEnd;
                next = runEnd;
            } else {
                next += 8;
            }
        }
        pack(values, pending, to, width, out);
    }

    private static void pack(int[] values, int from, int to, int width, ByteSink out) {
        if (from >= to) {
            return;
        }
        int groups = (to - from + 7) / 8;
        varint(groups << 1 | 1, out);
        byte[] bytes = out.reserve((long) groups * width);
        int at = out.size();
        out.resize(at + groups * width);
        long buffer = 0;
        int bits = 0;
        int i = from;
        while (i < to) {
            if (width <= FOUR_TO_A_WORD && i + 4 <= to) {
                buffer |= (values[i]
                                | (long) values[i + 1] << width
                                | (long) values[i + 2] << (2 * width)
                                | (long) values[i + 3] << (3 * width))
                        << bits;
                bits += 4 * width;
                i += 4;
            } else {
                buffer |= (long) values[i++] << bits;
                bits += width;
            }
            ByteSink.setLong(bytes, at, buffer);
            at += bits >>> 3;
            buffer >>>= bits & ~7;
            bits &= 7;
        }
        Arrays.fill(bytes, Math.min(at + 1, out.size()), out.size(), (byte) 0);
    }

    private static void varint(int value, ByteSink out) {
        int rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            out.put(rest | 0x80);
        }
        out.put(rest);
    }
}
