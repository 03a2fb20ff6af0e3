package io.parquetfileset.parquet;

import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Ordering;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.rows.WideDecimals;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntervalType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import java.util.List;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/** Turns one leaf's values into their physical type: plain pages, statistics and Bloom filter hashes. */
final class StoredForm {
    private static final int LONGEST_BOUND = 64 << 10;

    private final ColumnType type;
    private final PrimitiveType physical;

    StoredForm(FileLayout.Leaf leaf) {
        type = leaf.type();
        physical = leaf.descriptor().getPrimitiveType();
    }

    void writePlain(Values values, ByteSink out) {
        int count = values.count();
        if (count == 0) {
            return;
        }
        switch (physical.getPrimitiveTypeName()) {
            case INT64, DOUBLE -> {
                long[] longs = ((Longs) values).array();
                byte[] bytes = out.reserve(8L * count);
                int at = out.size();
                for (int i = 0; i < count; i++) {
                    ByteSink.setLong(bytes, at + 8 * i, longs[i]);
                }
                out.resize(at + 8 * count);
            }
            case INT32 -> {
                long[] longs = ((Longs) values).array();
                byte[] bytes = out.reserve(4L * count);
                int at = out.size();
                for (int i = 0; i < count; i++) {
                    ByteSink.setInt(bytes, at + 4 * i, (int) longs[i]);
                }
                out.resize(at + 4 * count);
            }
            case FLOAT -> {
                for (int i = 0; i < count; i++) {
                    out.putInt(Float.floatToRawIntBits(asFloat(values, i)));
                }
            }
            case BOOLEAN -> {
                for (int i = 0; i < count; i += 8) {
                    int bits = 0;
                    for (int bit = 0; bit < 8 && i + bit < count; bit++) {
                        bits |= (int) ((Longs) values).get(i + bit) << bit;
                    }
                    out.put(bits);
                }
            }
            case BINARY -> {
                Bytes bytes = values instanceof Longs decimals ? twosComplement(decimals) : (Bytes) values;
                byte[] array = out.reserve(bytes.weight());
                int at = out.size();
                for (int i = 0; i < count; i++) {
                    int length = bytes.length(i);
                    ByteSink.setInt(array, at, length);
                    ByteSink.copyPadded(bytes.array(), bytes.start(i), array, at + 4, length);
                    at += 4 + length;
                }
                out.resize(at);
            }
            case FIXED_LEN_BYTE_ARRAY, INT96 -> {
                for (int i = 0; i < count; i++) {
                    writeFixed(values, i, out);
                }
            }
        }
    }

    private static Bytes twosComplement(Longs decimals) {
        Bytes bytes = new Bytes(decimals.count(), 4 * decimals.count());
        for (int at = 0; at < decimals.count(); at++) {
            bytes.add(WideDecimals.of(decimals.get(at)));
        }
        return bytes;
    }

    private void writeFixed(Values values, int at, ByteSink out) {
        if (values instanceof Longs decimals && type instanceof DecimalType) {
            for (int fromEnd = physical.getTypeLength() - 1; fromEnd >= 0; fromEnd--) {
                out.put((int) (decimals.get(at) >> Math.min(63, 8 * fromEnd)));
            }
        } else if (!(values instanceof Bytes bytes)) {
            short half = Float.floatToFloat16(asFloat(values, at));
            out.put(half);
            out.put(half >> 8);
        } else if (type instanceof TimestampType) {
            Int96.encode(bytes, at, out);
        } else if (bytes.length(at) == physical.getTypeLength()) {
            out.putPadded(bytes.array(), bytes.start(at), bytes.length(at));
        } else {
            if (bytes.length(at) > physical.getTypeLength()
                    && WideDecimals.unscaled(bytes, at).bitLength() >= 8 * physical.getTypeLength()) {
                throw UnfitException.of(Boxing.value(type, bytes, at), type).in(physical.getName());
            }
            for (int fromEnd = physical.getTypeLength(); fromEnd > 0; fromEnd--) {
                out.put(WideDecimals.signExtended(bytes, at, fromEnd));
            }
        }
    }

    private static float asFloat(Values values, int at) {
        return (float) Double.longBitsToDouble(((Longs) values).get(at));
    }

    private Binary binary(Values values, int at) {
        if (physical.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY) {
            return Binary.fromConstantByteArray(
                    values instanceof Longs decimals ? WideDecimals.of(decimals.get(at)) : ((Bytes) values).copy(at));
        }
        ByteSink fixed = new ByteSink(16);
        writeFixed(values, at, fixed);
        return Binary.fromConstantByteArray(fixed.toArray());
    }

    /**
     * False where bounds would mislead: the format orders neither INT96 nor intervals, and readers overlook NaN. Also for
     * very long values, which parquet-java would keep whole until the footer is written.
     */
    boolean hasBounds(List<Vector> pieces) {
        if (pieces.stream()
                .anyMatch(piece -> piece.values() instanceof Bytes bytes && bytes.longest() > LONGEST_BOUND)) {
            return false;
        }
        for (Vector piece : type instanceof FloatType ? pieces : List.<Vector>of()) {
            for (int row = 0; row < piece.size(); row++) {
                if (Double.isNaN(Double.longBitsToDouble(((Longs) piece.values()).get(piece.position(row))))) {
                    return false;
                }
            }
        }
        return !(type instanceof IntervalType
                || physical.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96);
    }

    Statistics<?> noStatistics() {
        return Statistics.getBuilderForReading(physical).build();
    }

    /** Of a page that holds the values of {@code held}, none of them null, and that many nulls besides. */
    Statistics<?> statistics(Vector held, int nulls) {
        Statistics<?> statistics = Statistics.createStats(physical);
        statistics.incrementNumNulls(nulls);
        if (held.size() > 0) {
            for (int at : Ordering.extremes(type, held)) {
                addTo(statistics, held.values(), at);
            }
        }
        return statistics;
    }

    private void addTo(Statistics<?> statistics, Values values, int at) {
        switch (physical.getPrimitiveTypeName()) {
            case BOOLEAN -> statistics.updateStats(((Longs) values).get(at) != 0);
            case INT32 -> statistics.updateStats((int) ((Longs) values).get(at));
            case INT64 -> statistics.updateStats(((Longs) values).get(at));
            case FLOAT -> statistics.updateStats(asFloat(values, at));
            case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(((Longs) values).get(at)));
            case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> statistics.updateStats(binary(values, at));
        }
    }

    static BloomFilter bloomFilter(int values) {
        return new BlockSplitBloomFilter(
                BlockSplitBloomFilter.optimalNumOfBits(Math.max(1, values), BlockSplitBloomFilter.DEFAULT_FPP) / 8);
    }

    void addTo(BloomFilter bloom, Values values) {
        for (int at = 0; at < values.count(); at++) {
            bloom.insertHash(
                    switch (physical.getPrimitiveTypeName()) {
                        case BOOLEAN, INT32 -> bloom.hash((int) ((Longs) values).get(at));
                        case INT64, DOUBLE -> bloom.hash(((Longs) values).get(at));
                        case FLOAT -> bloom.hash(asFloat(values, at));
                        case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> bloom.hash(binary(values, at));
                    });
        }
    }
}
