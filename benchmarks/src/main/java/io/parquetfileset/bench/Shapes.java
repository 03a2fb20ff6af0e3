package io.parquetfileset.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Files of one row group, in the shapes that other tools write and that are hardest on the heap. */
final class Shapes {
    interface Maker {
        void write(Path file) throws IOException;
    }

    record Shape(String name, Maker maker) {}

    private final Duck duck;
    private final RandomGenerator random = new SplittableRandom(1);

    Shapes(Duck duck) {
        this.duck = duck;
    }

    List<Shape> all() {
        String doubles = "(hash(i, #) % 200000) / 7";
        String fullDictionary = ", DICTIONARY_SIZE_LIMIT 140000";
        String large = "array_to_string(list_transform(range(1562500), lambda x: md5((x + %s)::VARCHAR)), '')";
        return List.of(
                byDuck("90 doubles with dictionaries of 1 MB", columns(90, doubles), 200_000, fullDictionary),
                byDuck("300 doubles with dictionaries of 1 MB", columns(300, doubles), 200_000, fullDictionary),
                byDuck("3,600 columns with small dictionaries", columns(3600, "'v' || hash(i, #) % 50"), 8000, ""),
                byLibrary("3,600 columns, no dictionaries, pages of 8 KB", 3600, 8, 6000, 8 << 10),
                byLibrary("10 columns, pages of 64 MB, a row group of 1 GB", 10, 1000, 100_000, 64 << 20),
                byLibrary("10 columns, pages of 8 KB, a row group of 1 GB", 10, 1000, 100_000, 8 << 10),
                byDuck(
                        "values of 50 MB among small ones",
                        "i, coalesce(v, 'v' || i) AS text FROM range(20000) r(i) LEFT JOIN (SELECT 5000 + j AS i, "
                                + large.formatted("j * 10000000") + " AS v FROM range(6) r(j)) USING (i) ORDER BY i"),
                byDuck(
                        "a value of 50 MB in a dictionary",
                        "i, v FROM range(6) r(i), (SELECT " + large.formatted("0") + " AS v)"),
                byDuck(
                        "lists of 768 floats",
                        "i, list_transform(range(768), lambda x: (hash(i, x) % 1000003 / 7)::FLOAT) AS embedding",
                        40_000,
                        ""),
                byDuck(
                        "lists and structs 40 deep",
                        "i, " + "[{a: ".repeat(20) + "i" + "}]".repeat(20) + " AS deep",
                        200_000,
                        ""),
                byLibrary("a page of 400 MB", 1, 4000, 100_000, 1 << 30));
    }

    private static String columns(int count, String value) {
        return IntStream.range(0, count)
                .mapToObj(c -> value.replace("#", "" + c) + " AS c" + c)
                .collect(joining(", "));
    }

    private Shape byDuck(String name, String columns, int rows, String options) {
        return new Shape(
                name,
                file -> duck.run("COPY (SELECT %s FROM range(%d) r(i)) TO '%s' (ROW_GROUP_SIZE 1000000%s)"
                        .formatted(columns, rows, file, options)));
    }

    private Shape byDuck(String name, String select) {
        return new Shape(name, file -> duck.run("COPY (SELECT %s) TO '%s'".formatted(select, file)));
    }

    /** Of random letters. */
    private Shape byLibrary(String name, int columns, int letters, int rows, int pageBytes) {
        MessageType schema = MessageTypeParser.parseMessageType(IntStream.range(0, columns)
                .mapToObj(c -> "optional binary c" + c + " (STRING);")
                .collect(joining("", "message m {", "}")));
        return new Shape(name, file -> {
            try (ParquetWriter<org.apache.parquet.example.data.Group> writer = ExampleParquetWriter.builder(
                            new LocalOutputFile(file))
                    .withType(schema)
                    .withCompressionCodec(CompressionCodecName.SNAPPY)
                    .withDictionaryEncoding(false)
                    .withPageSize(pageBytes)
                    .withPageRowCountLimit(rows)
                    .withMinRowCountForPageSizeCheck(1)
                    .withRowGroupSize(2L << 30)
                    .build()) {
                for (int row = 0; row < rows; row++) {
                    SimpleGroup values = new SimpleGroup(schema);
                    for (int column = 0; column < columns; column++) {
                        values.add(column, org.apache.parquet.io.api.Binary.fromConstantByteArray(letters(letters)));
                    }
                    writer.write(values);
                }
            }
        });
    }

    private byte[] letters(int count) {
        byte[] letters = new byte[count];
        random.nextBytes(letters);
        for (int i = 0; i < count; i++) {
            letters[i] = (byte) ('a' + (letters[i] & 15));
        }
        return letters;
    }
}
