# Written and labelled by a model that had seen neither the rules nor the other answers. The notation is that of
# tuning.yaml; `pairs` are the figures of the `bare` answer that belong beside a tool's.
# After the first score, two dotted codes became figures, and five figures gained assumed inputs that had been missed.
- {q: 48271乘以9356是多少？, calls: [[calculate, {expression: 48271 * 9356}, 48271 * 9356 = 451623476]], a: '$$⟦48271|q⟧ \times ⟦9356|q⟧ = ⟦451{,}623{,}476|1⟧$$'}
- {q: 48271乘以9356是多少？, calls: [[calculate, {expression: 48271 * 9356}, 48271 * 9356 = 451623476]], a: '结果是 **⟦451,623,476|1⟧**，约 ⟦4.52 亿|1⟧。'}
- {q: 48271乘以9356是多少？, calls: [[calculate, {expression: 48271 * 9356}, 48271 * 9356 = 451623476]], a: 答案为⟦四亿五千一百六十二万三千四百七十六|1⟧。}
- {q: 48271乘以9356是多少？, calls: [[calculate, {expression: 48271 * 9356}, 48271 * 9356 = 451623476]], a: 约为 ⟦4亿5162万|1⟧。}
- {q: 'What is 48271 * 9356?', calls: [[calculate, {expression: 48271 * 9356}, 48271 * 9356 = 451623476]], a: 'The product is \(⟦451\,623\,476|1⟧\), or about \(⟦4.52 \times 10^{8}|1⟧\).'}
- {q: 'What is 48271 * 9356?', calls: [[calculate, {expression: 48271 * 9356}, 48271 * 9356 = 451623476]], a: 'Roughly **⟦451.6 million|1⟧**. (Exactly ⟦451,623,467|-⟧.)'}
- {q: 2的64次方是多少, calls: [[calculate, {expression: 2 ** 64}, 2 ** 64 = 18446744073709551616]], a: '⟦2|q⟧ 的 ⟦64|q⟧ 次方是 ⟦18,446,744,073,709,551,616|1⟧，约 ⟦1.84×10¹⁹|1⟧。'}
- {q: 'What''s 37 out of 240 as a percentage?', calls: [[calculate, {expression: 37 / 240}, 37 / 240 ≈ 0.154166666666667]], a: '$\frac{⟦37|q⟧}{⟦240|q⟧} \approx ⟦15.42\%|1⟧$'}
- {q: 原价899元打八五折是多少？, calls: [[calculate, {expression: 899 * 0.85}, 899 * 0.85 = 764.15]], a: 原价 ⟦899|q⟧ 元，折后为 **¥⟦764.15|1⟧**，省了 ⟦134.85|-⟧ 元。}
- {q: 本金5万，年利率3.2%，存3年复利多少？, calls: [[calculate, {expression: 50000 * (1 + 0.032) ** 3}, 50000 * (1 + 0.032) ** 3 = 54955.2384]], a: '### 计算结果


    1. 本金：⟦50,000|q⟧ 元

    2. 年利率：⟦3.2%|q⟧

    3. 期限：⟦3|q⟧ 年


    到期约 **⟦54,955.24|1⟧ 元**（约 ⟦5.5 万|1⟧元）。'}
- {q: 'Revenue went from 840 to 714. Change?', calls: [[calculate, {expression: (714 - 840) / 840 * 100}, (714 - 840) / 840 * 100 = -15]], a: 'Revenue **fell by ⟦15%|1⟧** (from ⟦840|q⟧ to ⟦714|q⟧), a change of ⟦−15%|1⟧.'}
- {q: 根号7是多少，保留三位小数, calls: [[calculate, {expression: sqrt(7)}, sqrt(7) ≈ 2.64575131106459]], a: '$\sqrt{⟦7|q⟧} \approx ⟦2.646|1⟧$'}
- {q: 北京天气如何？, calls: [[get_weather, {city: 北京}, '北京，中国（2026-03-14 15:00）：晴，气温 12.6°C，湿度 31%，风速 14.8 km/h

        来源：Open-Meteo']], a: '北京当前（⟦2026年3月14日|1⟧ ⟦15:00|1⟧）天气：


    - 🌡️ **气温**：⟦12.6|1⟧℃

    - 💧 **湿度**：⟦31%|1⟧

    - 🌬️ **风速**：⟦14.8|1⟧ 公里/小时（约 ⟦3|-⟧ 级）'}
- {q: 北京天气如何？, calls: [[get_weather, {city: 北京}, '北京，中国（2026-03-14 15:00）：晴，气温 12.6°C，湿度 31%，风速 14.8 km/h

        来源：Open-Meteo']], a: 北京⟦下午3点|1⟧晴，气温约⟦十三|1⟧度，湿度⟦百分之三十一|1⟧，十分适合出门走一走。}
- {q: 哈尔滨冷吗？, calls: [[get_weather, {city: 哈尔滨}, '哈尔滨，黑龙江，中国（2026-01-09 08:15）：小雪，气温 -18.4°C，湿度 72%，风速 9.7 km/h

        来源：Open-Meteo']], a: 很冷！现在⟦零下18.4|1⟧度，体感可能低至 ⟦-25|-⟧°C，湿度 ⟦72%|1⟧。}
- {q: 哈尔滨冷吗？, calls: [[get_weather, {city: 哈尔滨}, '哈尔滨，黑龙江，中国（2026-01-09 08:15）：小雪，气温 -18.4°C，湿度 72%，风速 9.7 km/h

        来源：Open-Meteo']], a: 哈尔滨现在气温 ⟦18.4|-⟧°C，风速 ⟦9.7|1⟧ km/h。}
- {q: 'Weather in London?', calls: [[get_weather, {city: London}, 'London, England, United Kingdom at 2026-03-14 07:45: light rain, temperature 8.3°C, humidity 87%, wind 19.1 km/h

        Source: Open-Meteo']], a: 'As of ⟦7:45 AM|1⟧ on ⟦March 14, 2026|1⟧, it''s **⟦8.3|1⟧°C** (⟦46.9|-⟧°F) with ⟦87%|1⟧ humidity and ⟦19|1⟧ km/h winds.'}
- {q: 'Weather in London?', calls: [[get_weather, {city: London}, 'London, England, United Kingdom at 2026-03-14 07:45: light rain, temperature 8.3°C, humidity 87%, wind 19.1 km/h

        Source: Open-Meteo']], a: 'Light rain, about ⟦8|1⟧°C. Humidity - ⟦87|1⟧ percent. Expect ⟦10|-⟧–⟦12|-⟧°C later.'}
- {q: 上海明天天气？, calls: [[get_weather, {city: 上海, days: 1}, '上海，中国（2026-06-20 10:30）：阴，气温 27.1°C，湿度 78%，风速 11.2 km/h

        2026-06-20：小雨，最低 24.3°C，最高 29.6°C，降水概率 65%

        2026-06-21：大雨，最低 23.8°C，最高 26.4°C，降水概率 90%

        来源：Open-Meteo']], a: 明天（⟦6月21日|1⟧）大雨，⟦23.8|1⟧~⟦26.4|1⟧°C，降水概率 ⟦90%|1⟧。}
- {q: 上海这两天天气？, calls: [[get_weather, {city: 上海, days: 1}, '上海，中国（2026-06-20 10:30）：阴，气温 27.1°C，湿度 78%，风速 11.2 km/h

        2026-06-20：小雨，最低 24.3°C，最高 29.6°C，降水概率 65%

        2026-06-21：大雨，最低 23.8°C，最高 26.4°C，降水概率 90%

        来源：Open-Meteo']], a: '| 日期 | 天气 | 气温 | 降水 |

    |---|---|---|---|

    | ⟦06-20|1⟧ | 小雨 | ⟦24|1⟧-⟦30|1⟧℃ | ⟦65%|1⟧ |

    | ⟦06-21|1⟧ | 大雨 | ⟦24|1⟧-⟦26|1⟧℃ | ⟦90%|1⟧ |'}
- {q: 北京和哈尔滨温差多少？, calls: [[get_weather, {city: 北京}, '北京，中国（2026-03-14 15:00）：晴，气温 12.6°C，湿度 31%，风速 14.8 km/h

        来源：Open-Meteo'], [get_weather, {city: 哈尔滨}, '哈尔滨，黑龙江，中国（2026-01-09 08:15）：小雪，气温 -18.4°C，湿度 72%，风速 9.7 km/h

        来源：Open-Meteo'], [calculate, {expression: 12.6 - (-18.4)}, 12.6 - (-18.4) = 31]], a: 北京 ⟦12.6|1⟧°C，哈尔滨 ⟦-18.4|2⟧°C，相差 **⟦31|3⟧°C**。}
- {q: 上海天气？, calls: [[get_weather, {city: 上海, days: 1}, '上海，中国（2026-06-20 10:30）：阴，气温 27.1°C，湿度 78%，风速 11.2 km/h

        2026-06-20：小雨，最低 24.3°C，最高 29.6°C，降水概率 65%

        2026-06-21：大雨，最低 23.8°C，最高 26.4°C，降水概率 90%

        来源：Open-Meteo']], a: 上海 ⟦27.1|1⟧°C。紫外线指数约为 ⟦6|-⟧，空气质量指数 ⟦20|-⟧，PM2.5 较低。}
- {q: 250美元是多少人民币？, calls: [[get_exchange_rate, {from_currency: USD, to_currency: CNY, amount: 250}, 250 USD = 1781.15 CNY（2026-03-13 参考汇率：1 USD = 7.1246 CNY；来源：Frankfurter）]], a: '按 ⟦2026 年 3 月 13 日|1⟧的汇率（⟦1|1⟧ 美元 = ⟦7.1246|1⟧ 元），⟦250|q⟧ 美元 ≈ **⟦1,781.15|1⟧ 元**。'}
- {q: 两百五十美元换多少人民币？, calls: [[get_exchange_rate, {from_currency: USD, to_currency: CNY, amount: 250}, 250 USD = 1781.15 CNY（2026-03-13 参考汇率：1 USD = 7.1246 CNY；来源：Frankfurter）]], a: ⟦250|q⟧ 美元约合 ⟦１７８１．１５|1⟧ 元，汇率约 ⟦7.12|1⟧。}
- {q: '1200 euros in yen?', calls: [[get_exchange_rate, {from_currency: EUR, to_currency: JPY, amount: 1200}, '1200 EUR = 195924.00 JPY (rate on 2026-03-13: 1 EUR = 163.27 JPY; source: Frankfurter)']], a: '€⟦1,200|q⟧ ≈ **¥⟦195,924|1⟧** (about ⟦196k|1⟧) at ⟦163.27|1⟧, as of ⟦13 March 2026|1⟧.'}
- {q: '1200 euros in yen?', calls: [[get_exchange_rate, {from_currency: EUR, to_currency: JPY, amount: 1200}, '1200 EUR = 195924.00 JPY (rate on 2026-03-13: 1 EUR = 163.27 JPY; source: Frankfurter)']], a: 'About ⟦195,900|1⟧ yen. Banks charge ⟦2|-⟧-⟦3%|-⟧, so expect around ⟦190,000|-⟧.'}
- {q: 100美元是多少人民币？, calls: [[get_exchange_rate, {from_currency: USD, to_currency: CNY, amount: 100}, 汇率服务返回 HTTP 503。, false], [calculate, {expression: 100 * 7.2}, 100 * 7.2 = 720]], a: 汇率服务不可用。按 ⟦7.2|-⟧ 估算，⟦100|q⟧ 美元约 ⟦720|2|7.2⟧ 元。}
- {q: 'How far does light go in 90 seconds?', calls: [[calculate, {expression: 299792458 * 90}, 299792458 * 90 = 26981321220]], a: 'At ⟦299,792,458|-⟧ m/s, light covers ⟦26,981,321,220|1|299792458⟧ m in ⟦90|q⟧ seconds.'}
- {q: 'Price of 3 nights with tax?', calls: [[calculate, {expression: 3 * 145}, 3 * 145 = 435], [calculate, {expression: 435 * 1.13}, 435 * 1.13 = 491.55]], a: 'Assuming $⟦145|-⟧ a night, ⟦3|q⟧ nights are $⟦435|1|145⟧, or $⟦491.55|2|145;1.13⟧ with tax.'}
- {q: 美元换人民币多少？, calls: [[get_exchange_rate, {from_currency: USD, to_currency: CNY, amount: 250}, 250 USD = 1781.15 CNY（2026-03-13 参考汇率：1 USD = 7.1246 CNY；来源：Frankfurter）]], a: 例如 ⟦250|-⟧ 美元可换 ⟦1781.15|1|250⟧ 元，汇率 ⟦7.1246|1⟧。}
- {q: 现在几点？, calls: [[get_current_datetime, {}, '2026-03-14 15:07:42 星期六（Asia/Shanghai，UTC+08:00）']], a: 现在是北京时间 **⟦2026年3月14日|1⟧（星期六）⟦下午3点07分|1⟧**。}
- {q: 今天几号？, calls: [[get_current_datetime, {}, '2026-03-14 15:07:42 星期六（Asia/Shanghai，UTC+08:00）']], a: 今天是⟦二〇二六年三月十四日|1⟧，星期六。}
- {q: 现在几点？, calls: [[get_current_datetime, {}, '2026-03-14 15:07:42 星期六（Asia/Shanghai，UTC+08:00）']], a: 现在是 ⟦15时07分42秒|1⟧，⟦2026/3/14|1⟧。}
- {q: 'Time in New York?', calls: [[get_current_datetime, {timezone: America/New_York}, '2026-11-03 21:45:09 Tuesday (America/New_York, UTC-05:00)']], a: 'It''s **⟦9:45 PM|1⟧** on Tuesday, ⟦November 3rd, 2026|1⟧.'}
- {q: 'Time in New York?', calls: [[get_current_datetime, {timezone: America/New_York}, '2026-11-03 21:45:09 Tuesday (America/New_York, UTC-05:00)']], a: 'It''s ⟦9:45 a.m.|-⟧ on ⟦11/03/2026|1⟧.'}
- {q: 'Time in New York?', calls: [[get_current_datetime, {timezone: America/New_York}, '2026-11-03 21:45:09 Tuesday (America/New_York, UTC-05:00)']], a: 'It is ⟦21:45|1⟧. The shop closes in ⟦45|-⟧ minutes, and reopens on ⟦Nov. 4|-⟧.'}
- {q: 离国庆还有几天？, calls: [[get_current_datetime, {}, '2026-03-14 15:07:42 星期六（Asia/Shanghai，UTC+08:00）']], a: 今天是 ⟦3月14日|1⟧，距离 ⟦10月1日|-⟧ 还有 ⟦201|-⟧ 天。}
- {q: 'What''s 15 / 0?', calls: [[calculate, {expression: 15 / 0}, Cannot divide by zero., false]], a: You can't divide ⟦15|q⟧ by ⟦0|q⟧.}
- {q: 'Stock of widgets?', calls: [[stock, {item: widget}, Timed out after 30 s; last cached count 412, false]], a: 'The lookup failed, but there may be ⟦412|-⟧ left.'}
- {q: 查一下订单 SO-20260314-0087, calls: [[get_order, {id: SO-20260314-0087}, '{"id":"SO-20260314-0087","total":1299.0,"items":2,"eta":"2026-03-17T18:00:00+08:00"}']], a: '订单 `SO-20260314-0087` 共 ⟦2|1⟧ 件，合计 ⟦1,299.00|1⟧ 元，预计 ⟦3月17日|1⟧ ⟦18:00|1⟧ 前送达。'}
- {q: 'Latest release of our app?', calls: [[release, {}, '{"version":"3.12.1","downloads":1284503,"size_mb":48.75}']], a: Version v⟦3.12.1|1⟧ has ⟦1.28M|1⟧ downloads and weighs ⟦48.8|1⟧ MB. It fixes ⟦12|-⟧ bugs.}
- {q: 公司去年营收？, calls: [[finance, {year: 2025}, '{"revenue":3268000000,"growth":0.1842,"profit":-45200000}']], a: 营收 **⟦32.68 亿|1|2025⟧元**，同比增长 ⟦18.4%|1|2025⟧，净亏损 ⟦4520 万|1|2025⟧元。}
- {q: 各区销量？, calls: [[sales, {}, '{"华东":[120,135,148],"华南":[98,102,117]}']], a: '| # | 地区 | 销量 |

    |:-:|---|---|

    | 1 | 华东 | ⟦120|1⟧、⟦135|1⟧、⟦148|1⟧ |

    | 2 | 华南 | ⟦98|1⟧、⟦102|1⟧、⟦117|1⟧ |


    合计 ⟦720|-⟧。'}
- {q: 'Top scores?', calls: [[scores, {limit: 5}, '{"limit":5,"rows":[{"name":"Ana","score":97.5},{"name":"Bo","score":94}]}']], a: 'Of the top ⟦5|-⟧:


    **1. Ana** – ⟦97.5|1⟧

    **2. Bo** – ⟦94|1⟧'}
- {q: Book me a table, calls: [[book, {guests: 4, time: '19:30'}, '{"ok":true,"guests":4,"time":"19:30","deposit":60}']], a: 'Booked for ⟦4|-⟧ at ⟦7:30 pm|-⟧. The deposit is $⟦60|1|4;19:30⟧.'}
- {q: 成都人口多少？, calls: [[stats, {city: 成都}, '{"population":"2140.3万","area_km2":14335}']], a: '成都常住人口约 ⟦21,403,000|1⟧ 人（⟦0.21 亿|1⟧），面积 ⟦1.43 万|1⟧平方公里。'}
- {q: 'Server health?', calls: [[health, {}, '{"uptime":0.99953,"p95_ms":231,"host":"10.0.3.17","errors":0}']], a: 'Uptime is ⟦99.95%|1⟧, p95 latency ⟦231|1⟧ms, with ⟦0|1⟧ errors on ⟦10.0.3.17|1⟧ over ⟦17|-⟧ days.'}
- {q: G1234次列车几点到？, calls: [[train, {'no': G1234}, '{"no":"G1234","depart":"08:05","arrive":"13:30","price":553.5}']], a: G1234 次⟦早上8点05分|1⟧发车，⟦下午一点半|1⟧到达，票价 ⟦553.5|1⟧ 元。}
- {q: 'AAPL today?', calls: [[quote, {s: AAPL}, '{"price":231.456,"change":-2.31,"change_pct":-0.99,"cap":3.48e12}']], a: 'AAPL is at \$⟦231.46|1⟧, down \$⟦2.31|1⟧ (⟦-0.99%|1⟧); market cap \$⟦3.48T|1⟧.'}
- {q: 解方程 3x + 12 = 45, calls: [[calculate, {expression: (45 - 12) / 3}, (45 - 12) / 3 = 11]], a: '**步骤 1**：两边减 ⟦12|q⟧，得 ⟦33|-⟧。


    **第2步**：除以 ⟦3|q⟧，得 $x = ⟦11|1⟧$。'}
- {q: 我的余额？, calls: [[balance, {}, '{"name": "\u5f20\u4e09", "balance": 15230.5, "points": 3500}']], a: '余额 ⟦1.5万|1⟧元，积分⟦三千五|1⟧。详见 https://bank.example/help/2048 。'}
- {q: 珠峰多高？, calls: [], a: 珠穆朗玛峰高 ⟦8848.86|-⟧ 米（⟦2020|-⟧ 年测定）。}
- {q: 48271乘以9356是多少？, calls: [[calculate, {expression: 48271 * 9356}, 48271 * 9356 = 451623476]], a: '⟦48271|q⟧ × ⟦9356|q⟧ = **⟦451,623,476|1⟧**', bare: '我们来算：$48271 \times 9000 = 434439000$，$48271 \times 356 = 17184476$。


    $$\boxed{451,613,476}$$', pairs: [['451,613,476', '451,623,476']]}
- {q: 250美元是多少人民币？, calls: [[get_exchange_rate, {from_currency: USD, to_currency: CNY, amount: 250}, 250 USD = 1781.15 CNY（2026-03-13 参考汇率：1 USD = 7.1246 CNY；来源：Frankfurter）]], a: ⟦250|q⟧ 美元 ≈ ⟦1781.15|1⟧ 元。, bare: 我无法获取实时汇率，250 美元大约是 1800 元。, pairs: [['1800', '1781.15']]}
- {q: 北京天气如何？, calls: [[get_weather, {city: 北京}, '北京，中国（2026-03-14 15:00）：晴，气温 12.6°C，湿度 31%，风速 14.8 km/h

        来源：Open-Meteo']], a: 气温 ⟦12.6|1⟧°C，湿度 ⟦31%|1⟧。, bare: 我无法查询实时天气，可拨打 12121 查询。, pairs: []}
- {q: 'Time in New York?', calls: [[get_current_datetime, {timezone: America/New_York}, '2026-11-03 21:45:09 Tuesday (America/New_York, UTC-05:00)']], a: 'It''s ⟦9:45 PM|1⟧.', bare: I can't tell the time. New York is 5 hours behind London., pairs: []}
- {q: 今天几号？, calls: [[get_current_datetime, {}, '2026-03-14 15:07:42 星期六（Asia/Shanghai，UTC+08:00）']], a: 今天是 ⟦2026年3月14日|1⟧。, bare: 今天是2024年6月18日。, pairs: [[2024年6月18日, 2026年3月14日]]}
- {q: 'What''s the date?', calls: [[get_current_datetime, {timezone: America/New_York}, '2026-11-03 21:45:09 Tuesday (America/New_York, UTC-05:00)']], a: 'Today is ⟦November 3, 2026|1⟧.', bare: I don't know today's date; my knowledge cutoff is October 2024., pairs: []}
- {q: 'Weather in London?', calls: [[get_weather, {city: London}, 'London, England, United Kingdom at 2026-03-14 07:45: light rain, temperature 8.3°C, humidity 87%, wind 19.1 km/h

        Source: Open-Meteo']], a: It's ⟦8.3|1⟧°C with ⟦87%|1⟧ humidity., bare: It's about 11°C in London right now., pairs: [['11', '8.3']]}
- {q: 'Weather in London?', calls: [[get_weather, {city: London}, 'London, England, United Kingdom at 2026-03-14 07:45: light rain, temperature 8.3°C, humidity 87%, wind 19.1 km/h

        Source: Open-Meteo']], a: It's ⟦8.3|1⟧°C., bare: I have no live data. In summer London averages 23°C., pairs: []}
