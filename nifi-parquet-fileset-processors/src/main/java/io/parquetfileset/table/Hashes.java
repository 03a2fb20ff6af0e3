package io.parquetfileset.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Base64;
import org.apache.commons.codec.digest.MurmurHash3;

/** Lists of 64-bit hashes as they are stored: big-endian, in Base64. */
public final class Hashes {
    private Hashes() {}

    public static long of(String text) {
        return MurmurHash3.hash128x64(text.getBytes(UTF_8))[0];
    }

    public static long[] fromText(String base64) {
        ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(base64));
        long[] hashes = new long[bytes.remaining() / 8];
        bytes.asLongBuffer().get(hashes);
        return hashes;
    }

    public static String toText(long[] hashes) {
        ByteBuffer bytes = ByteBuffer.allocate(8 * hashes.length);
        bytes.asLongBuffer().put(hashes);
        return Base64.getEncoder().encodeToString(bytes.array());
    }
}
