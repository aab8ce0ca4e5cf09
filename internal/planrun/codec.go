package planrun

import (
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
)

// compressAbove leaves ordinary payloads readable in Temporal Web.
const compressAbove = 16 << 10

// DataConverter compresses large payloads, which keeps the largest plan under Temporal's 2 MiB.
func DataConverter() converter.DataConverter {
	zlib := converter.NewZlibCodec(converter.ZlibCodecOptions{})
	return converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), largeOnly{zlib})
}

type largeOnly struct{ converter.PayloadCodec }

func (c largeOnly) Encode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	for _, p := range payloads {
		if len(p.GetData()) > compressAbove {
			return c.PayloadCodec.Encode(payloads)
		}
	}
	return payloads, nil
}
