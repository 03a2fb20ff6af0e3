package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Values;
import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayReader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Appends a page's next values, in their physical type, to {@link Longs} or {@link Bytes}. */
interface ValueDecoder {
    void read(Values into, int count);

    static Values empty(SchemaElement element, int capacity, int byteCapacity) {
        return element.type == Type.BYTE_ARRAY
                        || element.type == Type.FIXED_LEN_BYTE_ARRAY
                        || element.type == Type.INT96
                ? new Bytes(capacity, byteCapacity)
                : new Longs(capacity);
    }

    static ColumnDescriptor descriptor(Node.Leaf leaf) {
        SchemaElement element = leaf.element();
        PrimitiveTypeName name = element.type == Type.BYTE_ARRAY
                ? PrimitiveTypeName.BINARY
                : PrimitiveTypeName.valueOf(element.type.name());
        return new ColumnDescriptor(
                new String[] {element.name},
                new PrimitiveType(
                        org.apache.parquet.schema.Type.Repetition.OPTIONAL, name, element.type_length, element.name),
                leaf.levels().repetition(),
                leaf.levels().defined());
    }

    /** One of parquet-java's readers, started on {@code data}. */
    static ValuesReader library(Node.Leaf leaf, Encoding encoding, ValuesType kind, int entries, Slice data) {
        ValuesReader reader =
                org.apache.parquet.column.Encoding.valueOf(encoding.name()).getValuesReader(descriptor(leaf), kind);
        try {
            reader.initFromPage(entries, ByteBufferInputStream.wrap(data.buffer()));
        } catch (IOException e) {
            throw Limits.corrupt("a page ends before its values do");
        }
        return reader;
    }

    /** {@code previous} read the page before, whose last value the first of this one may continue. */
    static ValueDecoder of(
            Node.Leaf leaf, Encoding encoding, int entries, Slice data, @Nullable ValueDecoder previous) {
        Type type = leaf.element().type;
        if (encoding == Encoding.PLAIN && type != Type.BOOLEAN) {
            return new Plain(leaf.element(), data);
        }
        if (data.length() == 0) {
            return (into, count) -> {
                throw Limits.corrupt("a page ends before its values do");
            };
        }
        if (encoding.name().startsWith("DELTA")) {
            requireDeltaHeader(data, entries);
        }
        ValuesReader reader = library(leaf, encoding, ValuesType.VALUES, entries, data);
        if (reader instanceof DeltaByteArrayReader next
                && previous instanceof Library before
                && before.reader() instanceof DeltaByteArrayReader last) {
            next.setPreviousReader(last);
        }
        return new Library(type, reader);
    }

    /** The library allocates by the block size, the miniblocks and the count that these encodings begin with. */
    private static void requireDeltaHeader(Slice data, int entries) {
        InputStream header = data.stream();
        try {
            for (int most : new int[] {1 << 20, 1 << 15, entries}) {
                if (Integer.compareUnsigned(BytesUtils.readUnsignedVarInt(header), most) > 0) {
                    throw Limits.corrupt("a page has more values than its header says");
                }
            }
        } catch (IOException e) {
            throw Limits.corrupt("a page ends before its values do");
        }
    }

    /** Values in an encoding that parquet-java reads. */
    record Library(Type type, ValuesReader reader) implements ValueDecoder {
        @Override
        public void read(Values into, int count) {
            for (int i = 0; i < count; i++) {
                switch (type) {
                    case BOOLEAN -> ((Longs) into).add(reader.readBoolean() ? 1 : 0);
                    case INT32 -> ((Longs) into).add(reader.readInteger());
                    case INT64 -> ((Longs) into).add(reader.readLong());
                    case FLOAT -> ((Longs) into).add(Double.doubleToRawLongBits(reader.readFloat()));
                    case DOUBLE -> ((Longs) into).add(Double.doubleToRawLongBits(reader.readDouble()));
                    case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY, INT96 ->
                        ((Bytes) into).add(reader.readBytes().getBytesUnsafe());
                }
            }
        }
    }

    /** Values that lie end to end. */
    final class Plain implements ValueDecoder {
        private final Type type;
        private final int width;
        private final byte[] array;
        private final int end;
        private int at;

        Plain(SchemaElement element, Slice data) {
            type = element.type;
            width = width(element);
            array = data.array();
            at = data.start();
            end = data.end();
        }

        /** The bytes of one value; for a byte array, those of its length. */
        static int width(SchemaElement element) {
            return switch (element.type) {
                case BOOLEAN -> 1;
                case INT32, FLOAT, BYTE_ARRAY -> 4;
                case INT64, DOUBLE -> 8;
                case INT96 -> 12;
                case FIXED_LEN_BYTE_ARRAY -> element.type_length;
            };
        }

        @Override
        public void read(Values into, int count) {
            if ((long) count * width > end - at) {
                throw Limits.corrupt("a page ends before its values do");
            }
            if (into instanceof Longs longs) {
                numbers(longs.extend(count), longs.count() - count, count);
            } else {
                bytes((Bytes) into, count);
            }
        }

        /** The bytes that the next values take in the page. */
        int bytesOf(int count) {
            long next = type == Type.BYTE_ARRAY ? at : at + (long) count * width;
            for (int i = 0; type == Type.BYTE_ARRAY && i < count && next <= end; i++) {
                next += 4 + Integer.toUnsignedLong(ByteSink.getInt(array, (int) next));
            }
            if (next > end) {
                throw Limits.corrupt("a page ends before its values do");
            }
            return (int) next - at;
        }

        void skip(int count) {
            at += bytesOf(count);
        }

        private void numbers(long[] into, int from, int count) {
            int start = at;
            at += count * width;
            if (width == 8) {
                for (int i = 0; i < count; i++) {
                    into[from + i] = ByteSink.getLong(array, start + 8 * i);
                }
            } else if (type == Type.INT32) {
                for (int i = 0; i < count; i++) {
                    into[from + i] = ByteSink.getInt(array, start + 4 * i);
                }
            } else {
                for (int i = 0; i < count; i++) {
                    into[from + i] =
                            Double.doubleToRawLongBits(Float.intBitsToFloat(ByteSink.getInt(array, start + 4 * i)));
                }
            }
        }

        private void bytes(Bytes into, int count) {
            int next = at;
            for (int i = 0; i < count; i++) {
                int length = width;
                if (type == Type.BYTE_ARRAY) {
                    length = ByteSink.getInt(array, next);
                    next += 4;
                }
                if (length < 0 || length > end - next) {
                    throw Limits.corrupt("a page ends before its values do");
                }
                into.addPadded(array, next, length);
                next += length;
            }
            at = next;
        }
    }
}
