{{ tieout.unaccounted(ref('circulation__dispositions')) }}
