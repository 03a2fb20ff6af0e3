package io.parquetfileset.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OrderingTest {
    @Test
    void extremesOfWideDecimalsOfAnyLengthAgreeWithTheJdk() {
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            Bytes bytes = new Bytes(0, 0);
            List<BigInteger> numbers = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                BigInteger magnitude = new BigInteger(1 + random.nextInt(round % 2 == 0 ? 70 : 160), random);
                numbers.add(random.nextBoolean() ? magnitude : magnitude.negate());
                for (int padding = random.nextInt(12); padding > 0; padding--) {
                    bytes.sink().put(numbers.getLast().signum() < 0 ? -1 : 0);
                }
                bytes.add(numbers.getLast().toByteArray());
            }
            assertThat(Arrays.stream(Ordering.extremes(new DecimalType(50, 0), new Vector(bytes)))
                            .mapToObj(numbers::get))
                    .containsExactly(Collections.min(numbers), Collections.max(numbers));
        }
    }

    @Test
    void extremesOfBytesWithCommonPrefixesAgreeWithTheJdk() {
        Random random = new Random(2);
        for (int round = 0; round < 3000; round++) {
            Bytes bytes = new Bytes(0, 0);
            List<byte[]> values = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                byte[] value = new byte[random.nextInt(24)];
                for (int at = random.nextInt(24); at < value.length; at++) {
                    value[at] = (byte) (random.nextInt(3) - 1);
                }
                values.add(value);
                bytes.add(value);
            }
            assertThat(Arrays.stream(Ordering.extremes(ColumnType.BINARY, new Vector(bytes)))
                            .mapToObj(values::get))
                    .containsExactly(
                            Collections.min(values, Arrays::compareUnsigned),
                            Collections.max(values, Arrays::compareUnsigned));
        }
    }
}
