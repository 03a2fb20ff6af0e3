package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNullElseGet;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.decoder.BrotliInputStream;
import com.aayushatharva.brotli4j.encoder.Encoder;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lzo.LzoDecompressor;
import io.parquetfileset.rows.ByteSink;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** Page compression. Every codec is in Java or brings its own native code, so none needs a system library. */
final class Codecs {
    private static final int ZSTD_LEVEL = 3;
    private static final int BROTLI_QUALITY = 4;

    /** Setting up a context costs more than a small page does. They are native memory, so only a few are kept. */
    private static final int IDLE_CONTEXTS =
            Math.min(16, 2 * Runtime.getRuntime().availableProcessors());

    private static final Queue<ZstdDecompressCtx> ZSTD_READERS = new ArrayBlockingQueue<>(IDLE_CONTEXTS);
    private static final Queue<ZstdCompressCtx> ZSTD_WRITERS = new ArrayBlockingQueue<>(IDLE_CONTEXTS);

    private Codecs() {}

    private static <C extends Closeable> int withContext(Queue<C> idle, Supplier<C> create, ToIntFunction<C> use)
            throws IOException {
        C context = requireNonNullElseGet(idle.poll(), create);
        boolean kept = false;
        try {
            int size = use.applyAsInt(context);
            kept = idle.offer(context);
            return size;
        } finally {
            if (!kept) {
                context.close();
            }
        }
    }

    /** Fills exactly {@code size} bytes of {@code out}. */
    static void decompress(CompressionCodec codec, Slice in, byte[] out, int size) {
        long produced;
        try {
            produced = switch (codec) {
                // The native code trusts the length at the head of the data.
                case SNAPPY ->
                    Snappy.uncompressedLength(in.array(), in.start(), in.length()) != size
                            ? -1
                            : Snappy.uncompress(in.array(), in.start(), in.length(), out, 0);
                case ZSTD ->
                    withContext(
                            ZSTD_READERS,
                            ZstdDecompressCtx::new,
                            zstd -> zstd.decompressByteArray(out, 0, size, in.array(), in.start(), in.length()));
                case GZIP -> drain(new GZIPInputStream(in.stream(), 8192), out, size);
                case BROTLI -> {
                    Brotli4jLoader.ensureAvailability();
                    yield drain(new BrotliInputStream(in.stream()), out, size);
                }
                case LZ4_RAW -> new Lz4Decompressor().decompress(in.array(), in.start(), in.length(), out, 0, size);
                case LZ4 -> framedOrRaw(new Lz4Decompressor(), in, out, size);
                case LZO -> framedOrRaw(new LzoDecompressor(), in, out, size);
                case UNCOMPRESSED -> throw new IllegalArgumentException("Nothing to decompress");
            };
        } catch (IOException | RuntimeException e) {
            throw Limits.corrupt("a page is not valid " + codec + " data");
        }
        if (produced != size) {
            throw Limits.corrupt("a " + codec + " page does not have its stated size");
        }
    }

    private static int drain(InputStream stream, byte[] out, int size) throws IOException {
        try (stream) {
            int read = stream.readNBytes(out, 0, size);
            return stream.read() < 0 ? read : -1;
        }
    }

    /** Hadoop puts lengths before blocks and their chunks; other writers use the same codec names without them. */
    private static int framedOrRaw(Decompressor codec, Slice in, byte[] out, int size) {
        try {
            ByteBuffer frames = in.buffer();
            int done = 0;
            while (done < size) {
                int blockEnd = Math.addExact(done, frames.getInt());
                do {
                    int length = frames.getInt();
                    int start = in.start() + frames.position();
                    frames.position(frames.position() + length);
                    done += codec.decompress(in.array(), start, length, out, done, Math.min(blockEnd, size) - done);
                } while (done < blockEnd);
            }
            return done;
        } catch (RuntimeException notFramed) {
            return codec.decompress(in.array(), in.start(), in.length(), out, 0, size);
        }
    }

    /** {@code scratch} is overwritten. */
    static byte[] compress(CompressionCodecName codec, ByteSink page, ByteSink scratch) throws IOException {
        byte[] in = page.array();
        int size = page.size();
        int room = size + size / 5 + 128;
        return switch (codec) {
            case UNCOMPRESSED -> page.toArray();
            case SNAPPY -> Arrays.copyOf(scratch.reserve(room), Snappy.compress(in, 0, size, scratch.array(), 0));
            case ZSTD ->
                Arrays.copyOf(
                        scratch.reserve(room),
                        withContext(
                                ZSTD_WRITERS,
                                () -> new ZstdCompressCtx().setLevel(ZSTD_LEVEL),
                                zstd -> zstd.compressByteArray(scratch.array(), 0, room, in, 0, size)));
            case LZ4_RAW ->
                Arrays.copyOf(
                        scratch.reserve(room), new Lz4Compressor().compress(in, 0, size, scratch.array(), 0, room));
            case BROTLI -> {
                Brotli4jLoader.ensureAvailability();
                yield Encoder.compress(page.toArray(), new Encoder.Parameters().setQuality(BROTLI_QUALITY));
            }
            case GZIP -> {
                ByteArrayOutputStream zipped = new ByteArrayOutputStream();
                try (OutputStream out = new GZIPOutputStream(zipped, 8192)) {
                    out.write(in, 0, size);
                }
                yield zipped.toByteArray();
            }
            case LZO, LZ4 -> throw new IllegalArgumentException(codec + " is only read");
        };
    }
}
