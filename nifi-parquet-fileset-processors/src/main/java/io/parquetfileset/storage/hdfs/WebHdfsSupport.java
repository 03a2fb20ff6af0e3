package io.parquetfileset.storage.hdfs;

import org.apache.hadoop.shaded.javax.ws.rs.core.Application;
import org.apache.hadoop.shaded.javax.ws.rs.core.Link;
import org.apache.hadoop.shaded.javax.ws.rs.core.MediaType;
import org.apache.hadoop.shaded.javax.ws.rs.core.Response;
import org.apache.hadoop.shaded.javax.ws.rs.core.UriBuilder;
import org.apache.hadoop.shaded.javax.ws.rs.core.Variant;
import org.apache.hadoop.shaded.javax.ws.rs.ext.RuntimeDelegate;

/** Hadoop's WebHDFS client parses Content-Type through JAX-RS, of which its client jars have no implementation. This is that one part. */
final class WebHdfsSupport extends RuntimeDelegate {
    static void install() {
        RuntimeDelegate.setInstance(new WebHdfsSupport());
    }

    @Override
    public <T> HeaderDelegate<T> createHeaderDelegate(Class<T> type) {
        return new HeaderDelegate<>() {
            @Override
            public T fromString(String header) {
                String[] parts = header.strip().split("[/;]", -1);
                return type.cast(new MediaType(parts[0], parts.length > 1 ? parts[1] : ""));
            }

            @Override
            public String toString(T value) {
                return ((MediaType) value).getType() + "/" + ((MediaType) value).getSubtype();
            }
        };
    }

    @Override
    public UriBuilder createUriBuilder() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Response.ResponseBuilder createResponseBuilder() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Variant.VariantListBuilder createVariantListBuilder() {
        throw new UnsupportedOperationException();
    }

    @Override
    public <T> T createEndpoint(Application application, Class<T> type) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Link.Builder createLinkBuilder() {
        throw new UnsupportedOperationException();
    }
}
