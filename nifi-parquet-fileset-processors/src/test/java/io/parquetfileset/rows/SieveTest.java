package io.parquetfileset.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.schema.ColumnType;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SieveTest {
    private static Values one(ColumnType type, Object value) {
        return Fitting.single(type, value, ZoneOffset.UTC).values();
    }

    @Test
    void passesAllThatItHasAndFewOthers() {
        for (ColumnType type : List.of(ColumnType.INT64, ColumnType.DOUBLE, ColumnType.STRING)) {
            Sieve sieve = new Sieve(type, 5000);
            LongStream.range(0, 5000).forEach(n -> sieve.add(one(type, 2 * n), 0));
            assertThat(LongStream.range(0, 5000)).allMatch(n -> sieve.mightHave(one(type, 2 * n), 0));
            assertThat(LongStream.range(0, 5000).filter(n -> sieve.mightHave(one(type, 2 * n + 1), 0)))
                    .hasSizeLessThan(250);
        }
    }

    @Test
    void equalValuesPassHoweverTheyAreHeld() {
        Sieve zero = new Sieve(ColumnType.DOUBLE, 1);
        zero.add(one(ColumnType.DOUBLE, 0.0), 0);
        assertThat(zero.mightHave(one(ColumnType.DOUBLE, -0.0), 0)).isTrue();
        ColumnType wide = new ColumnType.DecimalType(38, 0);
        Sieve seven = new Sieve(wide, 1);
        seven.add(one(wide, 7L), 0);
        Bytes padded = new Bytes(1, 3);
        padded.add(new byte[] {0, 0, 7});
        assertThat(seven.mightHave(padded, 0)).isTrue();
    }
}
