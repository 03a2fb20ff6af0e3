package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import java.util.stream.IntStream;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** The repetition or definition levels at the start of some bytes of a data page. There are none where the greatest is 0. */
final class PageLevels {
    private PageLevels() {}

    static @Nullable RunLengthInts runs(Slice data, int greatest) {
        return greatest == 0 ? null : new RunLengthInts(data, RunLengthInts.widthOf(greatest));
    }

    static long length(Slice data, Encoding encoding, int greatest, int entries) {
        if (greatest == 0) {
            return 0;
        }
        return encoding == Encoding.BIT_PACKED
                ? ((long) entries * RunLengthInts.widthOf(greatest) + 7) / 8
                : 4L + ByteSink.getInt(data.array(), data.start());
    }

    static @Nullable RunLengthInts read(
            Node.Leaf leaf, Slice data, Encoding encoding, int greatest, int entries, ValuesType kind) {
        if (greatest == 0) {
            return null;
        }
        Slice own = data.range(0, length(data, encoding, greatest, entries));
        if (encoding != Encoding.BIT_PACKED) {
            return runs(own.from(4), greatest);
        }
        // The earliest writers packed levels the other way round. Recoding them keeps one reader for all.
        ValuesReader reader = ValueDecoder.library(leaf, encoding, kind, entries, own);
        int[] levels = IntStream.generate(reader::readInteger).limit(entries).toArray();
        ByteSink recoded = new ByteSink(own.length());
        RunLengthInts.write(levels, 0, entries, RunLengthInts.widthOf(greatest), recoded);
        return runs(new Slice(recoded.array(), 0, recoded.size()), greatest);
    }
}
