package io.parquetfileset.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DigitsTest {
    private static String text(Consumer<ByteSink> print) {
        ByteSink out = new ByteSink(0);
        print.accept(out);
        return out.toString();
    }

    @Test
    void numbersAgreeWithTheJdk() {
        Random random = new Random(1);
        for (int i = 0; i < 200_000; i++) {
            long value = i == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64);
            int scale = random.nextInt(22);
            double floating = i % 2 == 0 ? Double.longBitsToDouble(random.nextLong()) : value / Math.pow(10, scale);
            assertThat(text(out -> Digits.decimal(value, scale, out)))
                    .isEqualTo(BigDecimal.valueOf(value, scale).toPlainString());
            assertThat(text(out -> Digits.floating(floating, out))).isEqualTo(Double.toString(floating));
            float narrow =
                    i % 3 == 0 ? (float) floating : (float) (random.nextInt(20_000_000) / Math.pow(-10, scale % 11));
            assertThat(text(out -> Digits.floating(narrow, out))).isEqualTo(Float.toString(narrow));
        }
    }

    @Test
    void datesAgreeWithTheJdk() {
        LongStream.iterate(-800_000, day -> day < 3_000_000, day -> day + 13)
                .forEach(day -> assertThat(text(out -> Digits.date(day, out)))
                        .isEqualTo(LocalDate.ofEpochDay(day).toString()));
    }

    @Test
    void plainDatesAreReadStrictly() {
        assertThat(Texts.moment("2024-02-29")).isEqualTo(LocalDate.of(2024, 2, 29));
        assertThat(Texts.moment("0000-01-01")).isEqualTo(LocalDate.of(0, 1, 1));
        assertThat(List.of("2023-02-29", "2024-13-01", "2024-+1-01", "2024-01-0x"))
                .allMatch(text -> Texts.moment(text) == null);
    }
}
