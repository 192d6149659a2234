{{ tieout.normalize(source('weekly_sales', 'stores'), columns={'store': {}, 'region': {}}) }}
