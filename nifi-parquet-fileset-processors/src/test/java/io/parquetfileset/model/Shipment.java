package io.parquetfileset.model;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.table.Load;
import io.parquetfileset.write.Input;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Rows that are sent together: an append, or a load in one or two parts. Each row's {@code id} is the shipment's number
 * times ten, plus a digit. Times are the store's.
 */
final class Shipment {
    private static final StructType WITH_KEY =
            new StructType(List.of(new Column("id", ColumnType.INT64), new Column("k", ColumnType.INT64)));

    final int number;
    final boolean load;
    final List<Integer> partitions;
    final int parts;
    long started = Long.MAX_VALUE;

    /** When a sender first heard that all of it is in the folder. */
    long confirmed = Long.MAX_VALUE;

    /** When a load was known to have begun. */
    long begun = Long.MAX_VALUE;

    boolean refused;

    Shipment(int number, boolean load, List<Integer> partitions, int parts) {
        this.number = number;
        this.load = load;
        this.partitions = partitions;
        this.parts = parts;
    }

    List<Long> ids() {
        return IntStream.range(0, parts)
                .boxed()
                .flatMap(part -> partitions.stream().map(k -> id(part, k)))
                .toList();
    }

    private long id(int part, int k) {
        return 10L * number + 3L * part + k;
    }

    static int partitionOf(long id) {
        return (int) (id % 10 % 3);
    }

    /** Without {@code withKey}, it is for a Directory that is the partition. {@code flowFile} differs when it is sent again. */
    Input part(int part, boolean withKey, int flowFile) {
        return input(
                number + "/" + part + "/" + flowFile,
                part,
                withKey ? WITH_KEY : WITH_KEY.select(new int[] {0}),
                partitions.stream()
                        .map(k -> withKey ? new Object[] {id(part, k), (long) k} : new Object[] {id(part, k)})
                        .toList());
    }

    static Input input(String key, int part, StructType schema, List<Object[]> rows) {
        return new Input() {
            @Override
            public String key() {
                return key;
            }

            @Override
            public boolean hasSucceededHere() {
                return false;
            }

            @Override
            public Load.Part part() {
                return new Load.Part("#" + part, "" + part, "", key());
            }

            @Override
            public boolean routesInvalid() {
                return false;
            }

            @Override
            public void reject(String line) {
                throw new AssertionError(line);
            }

            @Override
            public void warn(String warning) {
                throw new AssertionError(warning);
            }

            @Override
            public Input.Reader open(Expected expected) {
                Deque<Input.Chunk> chunks = new ArrayDeque<>(List.of(new Input.Boxed(
                        schema,
                        rows.stream().<Supplier<Object[]>>map(row -> () -> row).toList(),
                        false)));
                return new Input.Reader() {
                    @Override
                    public Input.Chunk next() {
                        return chunks.poll();
                    }

                    @Override
                    public void close() {}
                };
            }
        };
    }
}
