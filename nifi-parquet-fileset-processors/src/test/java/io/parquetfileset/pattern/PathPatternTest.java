package io.parquetfileset.pattern;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.ColumnType.UuidType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathPatternTest {
    private static String pick(Random random, int most, String... pieces) {
        return IntStream.rangeClosed(0, random.nextInt(most))
                .mapToObj(i -> pieces[random.nextInt(pieces.length)])
                .collect(joining());
    }

    private static String path(Random random, String... pieces) {
        return IntStream.rangeClosed(0, random.nextInt(3))
                .mapToObj(i -> pick(random, 3, pieces))
                .collect(joining("/"));
    }

    @Test
    void globsAgreeWithTheJdk() {
        Random random = new Random(1);
        int matches = 0;
        for (int i = 0; i < 30_000; i++) {
            String glob = path(random, "a", "b", "*", "?", "[a-b]", "[!a]", "{a,bc}", "\\*", "a**b");
            String path = path(random, "a", "b", "c", "*");
            if (glob.matches("(.*/)?\\*{2,}(/.*)?")) {
                continue;
            }
            PathMatcher jdk = FileSystems.getDefault().getPathMatcher("glob:" + glob);
            // Where a folder matches, all below it does.
            boolean expected = Stream.iterate(Path.of(path), Objects::nonNull, Path::getParent)
                    .anyMatch(jdk::matches);
            if (!glob.matches(".*(\\*\\*/|/\\*\\*).*")) {
                assertThat(PathPattern.parse(glob).match(path, PathFacts.NONE) != null)
                        .as("%s on %s", glob, path)
                        .isEqualTo(expected);
            }
            matches += expected ? 1 : 0;
        }
        assertThat(matches).isGreaterThan(1000);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "**/*.parquet | a.parquet | true",
                "**/*.parquet | x/y/a.parquet | true",
                "**.parquet | x/a.parquet | true",
                "x/**/a | x/a | true",
                "x/** | y/a | false",
                "{*}/a | x/a | true",
                "{x/y,z}/a | x/y/a | true",
                "*/data.parquet | x/data~0123456789abcdef-3.parquet | true"
            })
    void matches(String pattern, String path, boolean expected) {
        assertThat(PathPattern.parse(pattern).match(path, PathFacts.NONE) != null)
                .isEqualTo(expected);
    }

    @Test
    void anyTextParsesOrGetsAMessageAndMatchesItselfWhenQuoted() {
        Random random = new Random(2);
        for (int i = 0; i < 30_000; i++) {
            String text = pick(
                    random, 9, "{", "}", "[", "]", ",", "*", "\\", "-", "!", ":", "a", "yyyy", "int", "bucket(", "0)",
                    "'", "😀");
            try {
                PathPattern.parse(text).match("a/2024", PathFacts.NONE);
            } catch (FileSetException e) {
                assertThat(e).hasMessageContaining("malformed");
            }
            assertThat(PathPattern.parse(PathPattern.quote(text)).match(text, PathFacts.NONE))
                    .as(text)
                    .isNotNull();
        }
    }

    @Test
    void manyStarsDoNotTakeForEver() {
        assertThat(PathPattern.parse("*a".repeat(40) + "b").match("a".repeat(250), PathFacts.NONE))
                .isNull();
    }

    @Test
    void everyValueComesBackFromAPathOfItsOwnThatIsVisibleAndInside() {
        Random random = new Random(3);
        StructType schema =
                new StructType(List.of(new Column("a", ColumnType.STRING), new Column("b", ColumnType.STRING)));
        for (String pattern : List.of("a={a}/b={b}", "{a}/{b}", "{a}-{b}", "x_{a}_{b}.y")) {
            PathRenderer renderer = PathTemplate.parse(pattern, "").bind(schema, ZoneOffset.UTC, true);
            for (int i = 0; i < 5000; i++) {
                List<String> values = Stream.generate(() -> random.nextInt(20) == 0
                                ? null
                                : pick(
                                        random,
                                        3,
                                        "",
                                        ".",
                                        "..",
                                        "/",
                                        "\\",
                                        "_",
                                        "-",
                                        "%",
                                        "%41",
                                        "=",
                                        "\n",
                                        "ö",
                                        " ",
                                        "NULL",
                                        PathText.NULL,
                                        PathText.EMPTY,
                                        "._COPYING_",
                                        "_$folder$"))
                        .limit(2)
                        .toList();
                String folder = renderer.place(
                                new Batch(
                                        values.stream()
                                                .map(value -> Fitting.single(ColumnType.STRING, value, ZoneOffset.UTC))
                                                .toArray(Vector[]::new),
                                        1),
                                0)
                        .folder();
                assertThat(folder.split("/", -1))
                        .hasSameSizeAs(pattern.split("/", -1))
                        .noneMatch(name -> name.isEmpty() || FileNames.hidden(name));
                assertThat(PathPattern.parse(pattern).match(folder + "/f", PathFacts.NONE).values().stream()
                                .map(PathFacts.Value::text)
                                .toList())
                        .as(folder)
                        .isEqualTo(values);
            }
        }
    }

    @Test
    void bucketsAreThoseOfIcebergsSpecification() {
        BiFunction<ColumnType, Object, Integer> bucket = (type, value) ->
                Buckets.of(type, Fitting.single(type, value, ZoneOffset.UTC).values(), 0, Integer.MAX_VALUE);
        assertThat(bucket.apply(ColumnType.INT32, 34)).isEqualTo(2017239379);
        assertThat(bucket.apply(ColumnType.STRING, "iceberg")).isEqualTo(1210000089);
        assertThat(bucket.apply(new DecimalType(9, 2), "14.20")).isEqualTo(-500754589 & Integer.MAX_VALUE);
        assertThat(bucket.apply(ColumnType.DATE, "2017-11-16")).isEqualTo(-653330422 & Integer.MAX_VALUE);
        assertThat(bucket.apply(new TimestampType(Resolution.NANOS, true), "2017-11-16T22:31:08"))
                .isEqualTo(-2047944441 & Integer.MAX_VALUE);
        assertThat(bucket.apply(new UuidType(), "f79c3e09-677c-4bbd-a479-3f349cb785e7"))
                .isEqualTo(1488055340);
    }
}
