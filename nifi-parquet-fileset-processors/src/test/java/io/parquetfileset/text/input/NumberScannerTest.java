package io.parquetfileset.text.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.schema.ColumnType;
import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NumberScannerTest {
    /** The quick way may leave a number to Fitting, but never decides otherwise. */
    @Test
    void aDoubleThatIsFoundQuicklyIsTheNearestAndHoldsEveryDigit() {
        Random random = new Random(1);
        NumberScanner number = new NumberScanner();
        int quick = 0;
        for (int i = 0; i < 300_000; i++) {
            String digits = BigDecimal.valueOf(
                            random.nextLong() / (long) Math.pow(10, random.nextInt(19)), random.nextInt(24))
                    .toPlainString();
            String text = i % 2 == 0
                    ? digits
                    : Double.toString(
                            Math.scalb(i % 4 == 1 ? random.nextDouble() : Math.nextDown(1.0), random.nextInt(60) - 10));
            ByteSink bytes = new ByteSink(32);
            bytes.put(text + "987");
            assertThat(number.scan(bytes.array(), Token.of(Token.CELL, 0, text.length()), '.'))
                    .as(text)
                    .isTrue();
            assertThat(number.toDecimal()).isEqualByComparingTo(text);
            if (!Double.isNaN(number.toDouble())) {
                quick++;
                assertThat(number.toDouble()).as(text).isEqualTo(Double.parseDouble(text));
                assertThat(Fitting.fits(ColumnType.DOUBLE, text)).as(text).isTrue();
            }
        }
        assertThat(quick).isGreaterThan(200_000);
    }
}
